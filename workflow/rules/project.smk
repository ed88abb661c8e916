rule initialize_project:
    """Write the marker that every stage depends on.

    Without .snakemake, Snakemake has no record of the params that made the stored files. The marker is then missing and
    its input is new, so every stage reruns. Only missing vectors are embedded.
    """
    input:
        ancient(".snakemake") if PROJECT_MARKER_PATH.exists() else ".snakemake",
    output:
        PROJECT_MARKER_PATH,
    log:
        "results/logs/initialize_project.log",
    benchmark:
        "results/benchmarks/initialize_project.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=JOB,
    shell:
        "{params.job} initialize --output {output:q} 2> {log:q}"
