"""Bottom-up inference: all that follows from a set of facts, kept up to date as they change."""
