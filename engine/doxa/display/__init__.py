"""How records look in a notebook and on a terminal."""
