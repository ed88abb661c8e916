rule pair_by_rank_gap:
    """Sample pairs of words that are given numbers of ranks apart."""
    input:
        "results/store/corpora/{corpus}/{model}/ranking.parquet",
    output:
        "results/store/corpora/{corpus}/{model}/pairs/sampled.parquet",
    log:
        "results/logs/pair_by_rank_gap/{corpus}/{model}.log",
    benchmark:
        "results/benchmarks/pair_by_rank_gap/{corpus}/{model}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scale_resource(1000, 20),
        runtime=scale_resource(5, 0.02),
    params:
        job=JOB,
        version=VERSIONS["pair"],
        task=lambda w: encode_json(plan.pair_sample_tasks[w.corpus, w.model]),
    shell:
        "{params.job} pair --ranking {input:q} --task {params.task:q} --output {output:q} 2> {log:q}"


rule test_pair_table:
    """Test up to `pairs_per_job` rows of a pair table, as named pairs are tested."""
    input:
        unpack(lambda w: get_job_inputs(get_pair_table_job(w))),
        pairs="results/store/corpora/{corpus}/{model}/pairs/sampled.parquet",
    output:
        "results/store/corpora/{corpus}/{model}/tests/{job}.json",
    log:
        "results/logs/test_pair_table/{corpus}/{model}/{job}.log",
    benchmark:
        "results/benchmarks/test_pair_table/{corpus}/{model}/{job}.tsv"
    conda:
        ENVIRONMENT
    resources:
        gpu=GPU_COUNT,
        mem_mb=scale_resource(TORCH_MB, 5),
        runtime=scale_resource(20, 0.1),
    params:
        job=JOB,
        version=VERSIONS["study"],
        task=lambda w: encode_json(get_pair_table_job(w).task),
    shell:
        "{params.job} test-pairs --label {wildcards.corpus:q} --corpus {input.counts:q} --store {input.model:q}"
        " --pairs {input.pairs:q} --task {params.task:q} --output {output:q} 2> {log:q}"
