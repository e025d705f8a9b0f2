"""Tools for ontology authors: lint, plan and audit."""
