"""Benchmarks of speed and memory. Each baseline is measured in the same run.

With --sentences, the `tests` and `encoder` groups need only torch, transformers, pandas, pyarrow and SciPy.
"""
