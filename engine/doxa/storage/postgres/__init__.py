"""A PostgreSQL database with one schema and one role for each tenant."""
