"""The vector store: shards of vectors that are looked up by content."""
