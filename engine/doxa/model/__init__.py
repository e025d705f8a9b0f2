"""Records, terms, time and errors. Imports nothing else of doxa."""
