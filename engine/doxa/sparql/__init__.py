"""SPARQL over a view of the beliefs, held in a worker process that can be stopped."""
