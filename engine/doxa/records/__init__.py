"""Writing, finding and presenting each type of record."""
