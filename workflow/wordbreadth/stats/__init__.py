"""Estimators and hypothesis tests on arrays of vectors, independent of files, corpora and Snakemake."""

METHODS = ("naive", "householder", "crossfit", "document")
MIN_DOCUMENTS = 5
