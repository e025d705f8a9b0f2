"""A whole tenant out and in again: exports, copies and fine-tuning data."""
