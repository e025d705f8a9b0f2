"""Reads what a text claims: candidates are proposed broadly, then judged by entailment."""
