"""How well doxa reads what other people wrote."""
