"""Read corpus files into sentences with word spans, and store them as Parquet."""
