"""Memory for agent frameworks. `langchain` and `openai_agents` are public, and need extras."""
