"""Long-term memory for AI agents that governs what it holds."""
