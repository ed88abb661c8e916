rule tokenise_part:
    """Read some of a corpus's files, named with their SHA-256, into sentences and words."""
    input:
        PROJECT_MARKER_PATH,
        lambda w: get_dataset_input(plan.config.corpora[w.corpus].dataset),
    output:
        sentences="results/store/corpora/{corpus}/sentences/{job}.parquet",
        records="results/store/corpora/{corpus}/records/{job}.parquet",
    log:
        "results/logs/tokenise_part/{corpus}/{job}.log",
    benchmark:
        "results/benchmarks/tokenise_part/{corpus}/{job}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scale_resource(1500),
        runtime=scale_resource(20 + compute.megabytes_per_job / 2),
    params:
        job=JOB,
        version=VERSIONS["tokenize"],
        task=lambda w: encode_json(plan.corpora[w.corpus].tokenize_tasks[int(w.job)]),
    shell:
        "{params.job} tokenize --label {wildcards.corpus:q} --sentences {output.sentences:q}"
        " --records {output.records:q} --task - <<< {params.task:q} 2> {log:q}"


rule index_corpus:
    """Report every unreadable file, gather the documents' columns, find repeats and count words."""
    input:
        get_corpus_parts,
    output:
        counts="results/store/corpora/{corpus}/counts.parquet",
        documents="results/store/corpora/{corpus}/documents.parquet",
        repeats="results/store/corpora/{corpus}/repeats.parquet",
    log:
        "results/logs/index_corpus/{corpus}.log",
    benchmark:
        "results/benchmarks/index_corpus/{corpus}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scale_resource(1500, 3),
        runtime=scale_resource(10, 0.02),
    params:
        job=JOB,
        version=VERSIONS["index"],
        task=lambda w: encode_json(plan.corpora[w.corpus].index_task),
    shell:
        "{params.job} index --corpus {output.counts:q} --task {params.task:q} 2> {log:q}"
