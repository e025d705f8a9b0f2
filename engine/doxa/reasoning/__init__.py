"""Beliefs derived from claims. No I/O: claims come through the `Records` protocol."""
