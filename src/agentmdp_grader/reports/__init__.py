"""Pages and tables, made afresh from the results on every run."""
