"""Episodes from chat logs and mem0 exports."""
