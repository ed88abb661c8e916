"""The matplotlib style and layout helpers that the experiments and the report share."""
