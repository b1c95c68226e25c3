"""The output folder: what the judge found, and what the instructor added."""
