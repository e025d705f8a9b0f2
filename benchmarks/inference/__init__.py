"""Reasoning over published ontologies, beside reasonable and owlrl, and how costs grow."""
