"""Clean running text, and split it into sentences and words."""
