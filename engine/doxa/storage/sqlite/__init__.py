"""A folder with one SQLite file for each tenant."""
