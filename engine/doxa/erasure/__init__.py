"""Forgetting with proof: plan, remove, search what is left, and sign."""
