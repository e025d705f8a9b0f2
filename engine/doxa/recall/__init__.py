"""Recall: candidates from several sources, one ranker, and a gate on what may act."""
