"""One tenant at work: snapshots to read from, and the one way to write."""
