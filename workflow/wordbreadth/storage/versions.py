"""Each stage's version. Raising one reruns that stage and the later ones.

tests/pipeline/test_versions.py fails when a stage's output changes and its version does not. Raising `embed` discards
every stored vector. An experiment has its own version, in its own file.
"""

VERSIONS = {
    "tokenize": 2,
    "index": 2,
    "sample": 2,
    "embed": 1,
    "rank": 2,
    "pair": 2,
    "study": 2,
    "summarize": 1,
    "report": 2,
}
