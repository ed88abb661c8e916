"""What each command of `wordbreadth` does."""
