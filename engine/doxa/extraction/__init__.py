"""From the text of an episode to proposed claims, and the test of their evidence."""
