rule embed_sample:
    """Embed those of one job's uses that the store lacks. New shards go to results/store/vectors."""
    input:
        unpack(lambda w: get_corpus_inputs(w.corpus)),
        uses="results/store/corpora/{corpus}/{model}/uses.parquet",
        model="results/store/models/{model}.json",
    output:
        "results/store/corpora/{corpus}/{model}/embedded/{job}.json",
    log:
        "results/logs/embed_sample/{corpus}/{model}/{job}.log",
    benchmark:
        "results/benchmarks/embed_sample/{corpus}/{model}/{job}.tsv"
    conda:
        ENVIRONMENT
    threads: compute.threads
    resources:
        gpu=GPU_COUNT,
        mem_mb=scale_resource(TORCH_MB + 2000),
        runtime=scale_resource(10 + compute.occurrences_per_job / 250),
    params:
        job=JOB,
    shell:
        "{params.job} embed --ranking {input.uses:q} --store {input.model:q} --job {wildcards.job}"
        " --output {output:q} 2> {log:q}"
