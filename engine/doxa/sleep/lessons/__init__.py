"""From episodes and their outcomes to procedures."""
