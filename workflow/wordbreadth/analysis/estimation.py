"""From a sample to estimates: each cell's spread, the contrasts between them, and the shift."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from wordbreadth.analysis.design import Design
from wordbreadth.analysis.samples import TermSample
from wordbreadth.stats import MIN_DOCUMENTS
from wordbreadth.stats.breadth import Embeddings, NoVerdictError, Spread, estimate_spread
from wordbreadth.stats.contrast import Estimate, IndexArray, LinearModel
from wordbreadth.stats.shift import MAX_USES, Shift, estimate_shift

MIN_CELL_DOCUMENTS = 3  # a whole group, or a whole trend, needs MIN_DOCUMENTS
MIN_PERIODS = 3

type Sides = tuple[list[int], list[int]]  # the groups of a ratio's denominator, and those of its numerator


@dataclass(frozen=True)
class Cell:
    """A group or period in one stratum."""

    group: int
    stratum: int
    spread: Spread
    clusters: IndexArray  # one for each of the spread's documents
    time: float


@dataclass(frozen=True)
class DesignFit:
    cells: list[Cell]  # those that have enough documents
    # By group: its log ratio to the rest. Two groups have only the first's. A trend has only its slope, under 0.
    estimates: dict[int, Estimate]
    time_span: float = 1  # from the first period to the last, which is the unit of a slope's estimate

    @cached_property
    def main_contrast(self) -> int:
        """The key of the estimate with the smallest p-value."""
        return min(self.estimates, key=lambda contrast: self.estimates[contrast].compute_pvalue())


def fit_design(design: Design, sample: TermSample) -> DesignFit:
    """Fit the linear model of a trend or of groups. Raises `NoVerdictError` with the reason."""
    cells, errors = estimate_cells(sample)
    return _fit_trend(sample, cells) if design.is_over_time else _fit_groups(design, sample, cells, errors)


def estimate_cells(sample: TermSample) -> tuple[list[Cell], dict[int, str]]:
    """Return the cells that have a spread and, by group, why a cell has none."""
    uses = sample.uses
    cell_indices, groups, strata, segments, clusters = (
        uses[column].to_numpy() for column in ("cell", "group", "stratum", "document_segment", "cluster")
    )
    variants = pd.factorize(uses["variant"])[0]
    times = uses["time"].to_numpy() if "time" in uses else np.zeros(len(uses))
    cells, errors = [], {}
    for cell_index in np.unique(cell_indices):
        rows = np.flatnonzero(cell_indices == cell_index)
        group = int(groups[rows[0]])
        try:
            spread = estimate_spread(
                Embeddings(sample.vectors[rows]), segments[rows], variants[rows], MIN_CELL_DOCUMENTS
            )
        except NoVerdictError as error:
            errors[group] = str(error)
            continue
        first_row_of_segments = rows[np.sort(np.unique(segments[rows], return_index=True)[1])]
        cells.append(Cell(group, int(strata[rows[0]]), spread, clusters[first_row_of_segments], times[rows].mean()))
    return cells, errors


def get_sides(design: Design, fit: DesignFit, contrast: int) -> Sides:
    """Return the earlier half of the periods and the later, or the other groups and the group `contrast`."""
    groups = sorted({cell.group for cell in fit.cells})
    if design.is_over_time:
        half = len(groups) // 2
        return groups[:half], groups[-half:]
    return [group for group in groups if group != contrast], [contrast]


def estimate_sample_shift(design: Design, sample: TermSample, sides: Sides, permutations: int) -> Shift | None:
    """Return the shift between `sides`, or None if they have too few comparable uses."""
    groups = sample.uses["group"].to_numpy()
    order = np.argsort(sample.uses["priority"].to_numpy(), kind="stable")
    first_rows, second_rows = (order[np.isin(groups[order], side)][:MAX_USES] for side in sides)
    rows = np.concatenate([first_rows, second_rows])
    uses = sample.uses.iloc[rows]
    try:
        return estimate_shift(
            Embeddings(sample.vectors[rows]),
            np.repeat([0, 1], [len(first_rows), len(second_rows)]),
            uses["cluster"].to_numpy(),
            uses["stratum"].to_numpy(),
            pd.factorize(uses["variant"])[0],
            permutations=permutations,
            seed=design.study.sampling.seed,
            confidence=1 - design.study.alpha,
        )
    except NoVerdictError:
        return None


def _fit_trend(sample: TermSample, cells: list[Cell]) -> DesignFit:
    cells = _drop_single_cell_strata(cells)
    period_count = len({cell.group for cell in cells})
    if period_count < MIN_PERIODS:
        raise NoVerdictError(
            f"'{sample.terms[0]}' is too rare: it is in {MIN_CELL_DOCUMENTS} or more documents in {period_count} "
            f"of the {MIN_PERIODS} or more periods needed; a wider `period` may help"
        )
    cluster_count = _count_clusters(cells)
    if cluster_count < MIN_DOCUMENTS:
        raise NoVerdictError(
            f"'{sample.terms[0]}' is in {cluster_count} of the {MIN_DOCUMENTS} or more clusters needed"
        )
    times = np.array([cell.time for cell in cells])
    time_span = float(np.ptp(times))
    design_matrix = _add_stratum_columns((times - times.mean()) / time_span, cells)
    (slope,) = _estimate_contrasts(cells, design_matrix, np.ones((1, 1)))
    return DesignFit(cells, {0: slope}, time_span)


def _fit_groups(design: Design, sample: TermSample, cells: list[Cell], errors: dict[int, str]) -> DesignFit:
    groups = _list_testable_groups(cells)
    if len(groups) < 2:
        rare_group = next(group for group in range(len(design.groups)) if group not in groups)
        raise NoVerdictError(_explain_untestable_group(design, sample, rare_group, errors.get(rare_group)))
    cells = _drop_single_cell_strata([cell for cell in cells if cell.group in groups])
    groups = _list_testable_groups(cells)
    cells = _drop_single_cell_strata([cell for cell in cells if cell.group in groups])

    indicators = np.array([[cell.group == group for group in groups] for cell in cells], float)
    design_matrix = _add_stratum_columns(indicators, cells)
    # If the strata connect all groups, only the overall level is redundant.
    if len(groups) < 2 or np.linalg.matrix_rank(design_matrix) != design_matrix.shape[1] - 1:
        raise NoVerdictError(f"the groups share too few strata in which '{sample.terms[0]}' is used")
    against_rest = (np.eye(len(groups)) * len(groups) - 1) / (len(groups) - 1)
    tested_groups = groups[:1] if design.has_two_groups else groups
    estimates = _estimate_contrasts(cells, design_matrix, against_rest[: len(tested_groups)])
    return DesignFit(cells, dict(zip(tested_groups, estimates, strict=True)))


def _estimate_contrasts(cells: list[Cell], design_matrix: np.ndarray, contrasts: np.ndarray) -> list[Estimate]:
    """Each row of `contrasts` weights the first columns of `design_matrix`."""
    model = LinearModel([cell.spread for cell in cells], [cell.clusters for cell in cells], design_matrix)
    padding = np.zeros(design_matrix.shape[1] - contrasts.shape[1])
    return [model.estimate(np.concatenate([contrast, padding])) for contrast in contrasts]


def _add_stratum_columns(columns: np.ndarray, cells: list[Cell]) -> np.ndarray:
    strata = np.array([cell.stratum for cell in cells])
    return np.column_stack([columns, strata[:, None] == np.unique(strata)])


def _drop_single_cell_strata(cells: list[Cell]) -> list[Cell]:
    """A stratum with one group has no information about groups."""
    strata = [cell.stratum for cell in cells]
    return [cell for cell in cells if strata.count(cell.stratum) > 1]


def _count_clusters(cells: list[Cell]) -> int:
    return len({cluster for cell in cells for cluster in cell.clusters.tolist()})


def _list_testable_groups(cells: list[Cell]) -> list[int]:
    groups = sorted({cell.group for cell in cells})
    return [group for group in groups if _count_clusters([c for c in cells if c.group == group]) >= MIN_DOCUMENTS]


def _explain_untestable_group(design: Design, sample: TermSample, group_index: int, cell_error: str | None) -> str:
    term, group = sample.get_term(group_index), design.groups[group_index]
    cluster_count = sample.uses["cluster"][sample.uses["group"] == group_index].nunique()
    if sample.unencodable_counts[group_index] and not cluster_count:
        return f"the model cannot spell '{term}'"
    if cluster_count >= MIN_DOCUMENTS:
        return f"'{term}' {cell_error} in {group.name}"
    return (
        f"'{term}' is too rare in {group.name}: it is in {cluster_count} of the {MIN_DOCUMENTS} or more "
        f"{group.clustering.description} needed"
    )
