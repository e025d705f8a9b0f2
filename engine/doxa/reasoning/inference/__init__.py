"""What follows from claims under the ontology's rules, and which of them clash."""
