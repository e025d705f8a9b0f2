"""From episodes to claims, through the evidence gate."""
