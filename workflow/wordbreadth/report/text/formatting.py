"""Numbers and lists, as sentences show them."""

from collections.abc import Sequence

from wordbreadth.analysis.findings import EffectEstimate, Finding


def format_ratio(ratio: float) -> str:
    return f"{ratio:.2f}" if 0.01 <= ratio < 1000 else f"{ratio:.2g}"


def format_ratio_interval(low: float, high: float) -> str:
    return f"{format_ratio(low)} to {format_ratio(high)}"


def format_estimate_interval(estimate: EffectEstimate) -> str:
    return format_ratio_interval(estimate["effect_low"], estimate["effect_high"])


def format_confidence_level(finding: Finding) -> str:
    return f"{100 * (1 - finding.alpha):g}%"


def format_list(items: Sequence[str], max_count: int) -> str:
    """Join the first `max_count` items, and count the rest."""
    joined = ", ".join(items[:max_count])
    return f"{joined} and {len(items) - max_count:,} more" if len(items) > max_count else joined


def capitalize_first(text: str) -> str:
    """Unlike `str.capitalize`, keep the case of the other characters."""
    return text[:1].upper() + text[1:]
