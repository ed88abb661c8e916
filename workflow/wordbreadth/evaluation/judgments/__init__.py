"""Evaluate a model against human judgments of meaning, and fit a lens that improves its agreement with them."""
