"""The figures of findings and of runs."""
