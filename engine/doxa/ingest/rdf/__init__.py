"""Facts, axioms and shapes from RDF files."""
