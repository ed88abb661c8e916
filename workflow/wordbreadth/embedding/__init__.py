"""Embed sampled uses as unit vectors: computed by sentence, stored by word and looked up by content."""
