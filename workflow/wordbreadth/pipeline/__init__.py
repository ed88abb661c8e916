"""The driver. A config becomes a plan of tasks, which Snakemake or the in-process executor passes to the stages."""
