"""What recall searches: words, vectors, cues and labels."""
