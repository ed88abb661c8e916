# These rules are local, and the only ones that use the network, so compute nodes can be offline.


rule fetch_data:
    """Find an open corpus or a wordnet, downloading it once for each user."""
    output:
        "results/store/data/{name}.json",
    log:
        "results/logs/fetch_data/{name}.log",
    benchmark:
        "results/benchmarks/fetch_data/{name}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=JOB,
    shell:
        "{params.job} fetch-data --name {wildcards.name:q} --output {output:q} 2> {log:q}"


rule fetch_model:
    """Download a model at its pinned revision, and open its store of vectors."""
    input:
        PROJECT_MARKER_PATH,
    output:
        "results/store/models/{model}.json",
    log:
        "results/logs/fetch_model/{model}.log",
    benchmark:
        "results/benchmarks/fetch_model/{model}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=JOB,
        version=VERSIONS["embed"],
        model=lambda w: encode_json(get_model(w)),
        generation=lambda w: store_generations[w.model],
    shell:
        "{params.job} fetch-model --model {params.model:q} --generation {params.generation}"
        " --output {output:q} 2> {log:q}"
