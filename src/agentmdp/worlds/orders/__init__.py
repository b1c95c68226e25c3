"""A small orders service: HTTP on loopback over SQLite, with faults that repeat by seed."""
