"""Scores whether a memory rightly keeps, forgets, withholds and resolves: docs/governance.md."""
