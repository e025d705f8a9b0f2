"""Beliefs derived from claims. No I/O: claims come through the `Ledger` protocol."""
