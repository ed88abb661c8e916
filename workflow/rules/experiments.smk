for kind, experiment in EXPERIMENTS.items():
    if experiment.RULE:

        rule:
            """Run one job of an experiment. Each is a file in wordbreadth/evaluation/experiments."""
            name:
                experiment.RULE
            input:
                unpack(lambda w, kind=kind: get_job_inputs(get_experiment_job(kind, w))),
            output:
                f"results/store/experiments/{kind}/{{name}}/{{job}}.parquet",
            log:
                f"results/logs/{experiment.RULE}/{{name}}/{{job}}.log",
            benchmark:
                f"results/benchmarks/{experiment.RULE}/{{name}}/{{job}}.tsv"
            conda:
                ENVIRONMENT
            threads: compute.threads if experiment.USES_THREADS else 1
            resources:
                gpu=GPU_COUNT,
                mem_mb=scale_resource(TORCH_MB + 2000),
                runtime=scale_resource(90, 0.02),
            params:
                job=JOB,
                versions=[VERSIONS["study"], experiment.VERSION],
                kind=kind,
                task=lambda w, kind=kind: encode_json(get_experiment_job(kind, w).task),
            shell:
                "{params.job} experiment --label {params.kind} --corpora {input.counts:q}"
                " --store {input.model:q} --task {params.task:q} --output {output:q} 2> {log:q}"
