checkpoint sample_words:
    """Choose the vocabulary and sample its uses. This fixes the number of embedding jobs."""
    input:
        unpack(lambda w: get_corpus_inputs(w.corpus)),
    output:
        uses="results/store/corpora/{corpus}/{model}/uses.parquet",
        vocabulary="results/store/corpora/{corpus}/{model}/vocabulary.json",
    log:
        "results/logs/sample_words/{corpus}/{model}.log",
    benchmark:
        "results/benchmarks/sample_words/{corpus}/{model}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scale_resource(1500, 5),
        runtime=scale_resource(10, 0.02),
    params:
        job=JOB,
        version=VERSIONS["sample"],
        task=lambda w: encode_json(plan.sample_tasks[w.corpus, w.model]),
    shell:
        "{params.job} sample --label {wildcards.corpus:q} --ranking {output.uses:q}"
        " --task - <<< {params.task:q} 2> {log:q}"
