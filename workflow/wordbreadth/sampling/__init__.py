"""Index a tokenized corpus, find the uses of words and terms, and sample them."""
