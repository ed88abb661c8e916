summarized_families = [family for family in plan.run.families if family.summary_path not in family.job_paths]


rule summarize_results:
    """Combine the jobs of each family: q-values and percentiles for pairs and scans, and each experiment's table."""
    input:
        [path for family in summarized_families for path in family.job_paths],
        [condition.paths.ranking for condition in plan.run.conditions],
    output:
        [family.summary_path for family in summarized_families],
    log:
        "results/logs/summarize_results.log",
    benchmark:
        "results/benchmarks/summarize_results.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scale_resource(1500, 20),
        runtime=scale_resource(10, 0.05),
    params:
        job=JOB,
        version=VERSIONS["summarize"],
        families=lambda w: encode_json(summarized_families),
    shell:
        "{params.job} summarize --families - <<< {params.families:q} 2> {log:q}"
