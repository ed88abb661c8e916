rule fit_lens:
    """Fit a lens on SemCor, when it is named as a target."""
    input:
        get_dataset_input("semcor"),
        "results/store/models/{model}.json",
    output:
        "results/lenses/{model}.safetensors",
    log:
        "results/logs/fit_lens/{model}.log",
    benchmark:
        "results/benchmarks/fit_lens/{model}.tsv"
    conda:
        ENVIRONMENT
    threads: compute.threads
    resources:
        gpu=GPU_COUNT,
        mem_mb=scale_resource(TORCH_MB + 2000),
        runtime=scale_resource(90),
    params:
        job=JOB,
        version=VERSIONS["embed"],
        weights=lambda w: get_model(w).weights,
        model=lambda w: encode_json(vars(get_model(w).spec) | {"lens": None}),
    shell:
        "{params.job} lens --label {wildcards.model:q} --model {params.model:q} --output {output:q} 2> {log:q}"
