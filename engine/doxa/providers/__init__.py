"""Embedding and language models, local or behind an endpoint."""
