"""Consolidation: facts and lessons from episodes, digests, and fading."""
