"""Files read into a tenant."""
