"""What happens to memories over time: consolidation, forgetting, copying, and the proof of it."""
