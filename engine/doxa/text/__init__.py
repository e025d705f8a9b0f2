"""English as doxa reads it: words, sentences and dates."""
