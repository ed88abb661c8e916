rule test_study:
    """Run one study: sample its uses, embed any that are new, test, and give the reason."""
    input:
        unpack(lambda w: get_job_inputs(get_study_job(w))),
    output:
        "results/store/studies/{name}/{job}.json",
    log:
        "results/logs/test_study/{name}/{job}.log",
    benchmark:
        "results/benchmarks/test_study/{name}/{job}.tsv"
    conda:
        ENVIRONMENT
    threads: compute.threads
    resources:
        gpu=GPU_COUNT,
        mem_mb=scale_resource(TORCH_MB + 2000, 2),
        runtime=scale_resource(240, 1),
    params:
        job=JOB,
        versions=[VERSIONS["sample"], VERSIONS["study"]],
        study=lambda w: encode_json(get_study_job(w).task),
    shell:
        "{params.job} study --label {wildcards.name:q} --corpora {input.counts:q} --store {input.model:q}"
        " --output {output:q} --study - <<< {params.study:q} 2> {log:q}"


use rule test_study as test_named_pair with:
    output:
        "results/store/named_pairs/{name}/{job}.json",
    log:
        "results/logs/test_named_pair/{name}/{job}.log",
    benchmark:
        "results/benchmarks/test_named_pair/{name}/{job}.tsv"
    threads: get_named_pair_threads
