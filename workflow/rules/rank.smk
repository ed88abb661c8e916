rule rank_words:
    """Estimate each word's breadth, and order the words by it."""
    input:
        get_embedding_outputs,
        lambda w: get_dataset_input(plan.get_wordnet(w.corpus)),
        first_job="results/store/corpora/{corpus}/{model}/embedded/0.json",
        vocabulary="results/store/corpora/{corpus}/{model}/vocabulary.json",
        uses="results/store/corpora/{corpus}/{model}/uses.parquet",
        model="results/store/models/{model}.json",
    output:
        "results/store/corpora/{corpus}/{model}/ranking.parquet",
    log:
        "results/logs/rank_words/{corpus}/{model}.log",
    benchmark:
        "results/benchmarks/rank_words/{corpus}/{model}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scale_resource(2500, 5),
        runtime=scale_resource(10, 0.1),
    params:
        job=JOB,
        version=VERSIONS["rank"],
        senses=encode_json(plan.config.senses),
    shell:
        "{params.job} rank --label {wildcards.corpus:q} --ranking {input.uses:q} --store {input.model:q}"
        " --senses {params.senses} 2> {log:q}"
