"""Test whether one word is used more broadly than another."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wordbreadth.errors import InputError

if TYPE_CHECKING:
    from wordbreadth.api.corpus import Corpus
    from wordbreadth.api.load import load_word
    from wordbreadth.api.results import ComparisonResult, ScanResult, ScanTable, TrendResult
    from wordbreadth.embedding.encoder import Encoder, default_encoder
    from wordbreadth.stats.comparison import Comparison, compare, compare_pairs

__version__ = "0.3.0"
__all__ = [
    "Comparison",
    "ComparisonResult",
    "Corpus",
    "Encoder",
    "InputError",
    "ScanResult",
    "ScanTable",
    "TrendResult",
    "compare",
    "compare_pairs",
    "default_encoder",
    "load_word",
]

# Each name is imported on first use, so that `--help` and jobs without a model never import torch.
_MODULES = {
    "Comparison": "stats.comparison",
    "ComparisonResult": "api.results",
    "Corpus": "api.corpus",
    "Encoder": "embedding.encoder",
    "ScanResult": "api.results",
    "ScanTable": "api.results",
    "TrendResult": "api.results",
    "compare": "stats.comparison",
    "compare_pairs": "stats.comparison",
    "default_encoder": "embedding.encoder",
    "load_word": "api.load",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'wordbreadth' has no attribute {name!r}")
    return getattr(import_module(f"wordbreadth.{_MODULES[name]}"), name)
