"""Reading files as people save them, and writing files safely."""
