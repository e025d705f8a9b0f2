"""doxa's speed and memory, beside its peers and its floors, in one run."""
