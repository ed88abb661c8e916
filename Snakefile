# The checkout's entry point: the workflow, with the demo as its config unless another is given.

if not workflow.configfiles and "corpora" not in config:

    configfile: workflow.current_basedir.join("config/config.yaml").get_path_or_uri(secret_free=True)


include: "workflow/Snakefile"


rule all:
    default_target: True
    input:
        rules.results.input,
