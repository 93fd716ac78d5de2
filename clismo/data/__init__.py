"""Reading tables and their columns from the files that people keep."""
