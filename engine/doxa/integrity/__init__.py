"""The signed log, the seals on records, and the check that both hold."""
