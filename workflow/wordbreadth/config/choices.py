"""The values that some options take. The encoder and the statistics import these without pydantic."""

from typing import Literal, get_args

Precision = Literal["float32", "bfloat16", "float16", "int8"]
Pooling = Literal["word", "marked", "sentence"]
Alternative = Literal["two-sided", "greater", "less"]

PRECISIONS: tuple[str, ...] = get_args(Precision)
POOLINGS: tuple[str, ...] = get_args(Pooling)
ALTERNATIVES: tuple[str, ...] = get_args(Alternative)

MAX_PERMUTATIONS = 10_000_000

CONTENT_TAGS = ("NOUN", "VERB", "ADJ", "ADV")
POS_TAGS = (*CONTENT_TAGS, "PROPN", "NUM", "OTHER")
