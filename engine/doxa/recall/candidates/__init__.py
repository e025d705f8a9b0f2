"""The sources of candidates, each with the features that it gives the ranker."""
