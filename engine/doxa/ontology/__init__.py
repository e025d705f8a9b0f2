"""OWL compiled to look-up tables and rules, and SHACL."""
