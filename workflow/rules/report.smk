rule write_tables:
    """Gather the results into TSV and LaTeX tables, and record their provenance."""
    input:
        plan.run.list_inputs(),
    output:
        report(plan.run.list_tables("tsv"), caption="../report/table.rst", category="Tables"),
        plan.run.list_tables("tex"),
        plan.run.list_use_exports(),
        "results/provenance.json",
    log:
        "results/logs/write_tables.log",
    benchmark:
        "results/benchmarks/write_tables.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scale_resource(1500, 20),
        runtime=scale_resource(10, 0.05),
    params:
        job=JOB,
        run=lambda w: encode_json(plan.run),
        version=VERSIONS["report"],
    shell:
        "{params.job} tables --run - <<< {params.run:q} 2> {log:q}"


rule draw_figures:
    """Draw each figure as PNG and PDF."""
    input:
        plan.run.list_inputs(),
    output:
        report(plan.run.list_figures("png"), caption="../report/figure.rst", category="Figures"),
        plan.run.list_figures("pdf"),
    log:
        "results/logs/draw_figures.log",
    benchmark:
        "results/benchmarks/draw_figures.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scale_resource(1500, 20),
        runtime=scale_resource(10, 0.05),
    params:
        job=JOB,
        run=lambda w: encode_json(plan.run),
        version=VERSIONS["report"],
    shell:
        "{params.job} figures --run - <<< {params.run:q} 2> {log:q}"


rule write_report:
    """Write one self-contained page, and the findings in brief."""
    input:
        plan.run.list_inputs(),
        rules.draw_figures.output,
    output:
        report("results/report.html", caption="../report/page.rst", category="Report"),
        "results/store/findings.json",
    log:
        "results/logs/write_report.log",
    benchmark:
        "results/benchmarks/write_report.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scale_resource(1500, 20),
        runtime=scale_resource(10, 0.05),
    params:
        job=JOB,
        run=lambda w: encode_json(plan.run),
        version=VERSIONS["report"],
    shell:
        "{params.job} report --run - <<< {params.run:q} 2> {log:q}"
