"""The shares of a finding's meanings and of its leading phrase, as series with a value for each group or period."""

from typing import NamedTuple

import numpy as np
from matplotlib.colors import to_hex, to_rgb

from wordbreadth.analysis.findings import Reason, TermFinding, UseShares
from wordbreadth.plotting.style import AMBER, BLUE, GREEN, ORANGE, PINK, SKY
from wordbreadth.report.figures.elements import truncate_label
from wordbreadth.report.text.reasons import format_neighbors, select_leading_phrases

_MEANING_COLORS = [SKY, AMBER, GREEN, PINK, BLUE, ORANGE]
_TERM_COLORS = [BLUE, ORANGE]


class MeaningBars(NamedTuple):
    """One layer of a stacked bar chart."""

    label: str
    shares: np.ndarray
    offsets: np.ndarray  # the sums of the earlier layers
    color: str


def list_meaning_bars(finding: TermFinding) -> list[MeaningBars]:
    layers = []
    offsets = np.zeros(len(finding.group_summaries))
    for reason, term_color in zip(finding.reasons, _TERM_COLORS, strict=False):
        for index, meaning in enumerate(reason["meanings"]):
            label = f"{meaning['number']}: {format_neighbors(meaning, 3)}"
            color = _MEANING_COLORS[index]
            if len(finding.reasons) > 1:  # two terms have no meaning in common, so each has tints of its own color
                label = f"{truncate_label(reason['term'], 16)} {label}"
                color = _lighten_color(term_color, index / len(reason["meanings"]))
            shares = np.nan_to_num(_get_group_shares(finding, reason, meaning))
            layers.append(MeaningBars(truncate_label(label, 50), shares, offsets, color))
            offsets = offsets + shares
    return layers


def get_phrase_series(finding: TermFinding) -> tuple[str, np.ndarray] | None:
    """Return the label and the shares of a single term's leading phrase, if it has one."""
    if len(finding.reasons) != 1:
        return None
    (reason,) = finding.reasons
    phrases = select_leading_phrases(finding, reason)
    if not phrases:
        return None
    return f"the phrase “{truncate_label(phrases[0]['phrase'])}”", _get_group_shares(finding, reason, phrases[0])


def _get_group_shares(finding: TermFinding, reason: Reason, shares: UseShares) -> np.ndarray:
    """Return a share for every group of `finding`: NaN for those in which the term of `reason` is not used."""
    if len(finding.reasons) > 1:
        return np.array([shares["share"] if term == reason["term"] else None for term in (finding.x, finding.y)], float)
    shares_by_group = dict(zip(reason["groups"], shares["shares"], strict=True))
    return np.array([shares_by_group.get(group.name) for group in finding.group_summaries], float)


def _lighten_color(color: str, white_fraction: float) -> str:
    red, green, blue = (channel + (1 - channel) * white_fraction for channel in to_rgb(color))
    return to_hex((red, green, blue))
