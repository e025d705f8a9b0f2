"""Facts from CSV and JSON tables."""
