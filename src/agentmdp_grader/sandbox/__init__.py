"""Running a notebook in a process apart from the judge, within limits. `linux` also confines it."""
