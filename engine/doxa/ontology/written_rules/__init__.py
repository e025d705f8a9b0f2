"""The rules that authors write, in SHACL or SWRL, compiled to the same form as the axioms."""
