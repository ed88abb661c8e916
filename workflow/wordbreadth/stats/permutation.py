"""Count the permutations whose statistic is at least as extreme as the observed one, for many pairs at once.

Let W be the sum of the centered pooled rows that a permutation assigns to X. The statistic T depends only on the
projection L = W . (pooled mean) and the norm |W|. Each of three steps handles what the previous one left undecided:

1. At equal sample sizes, L alone decides most permutations. One matrix product gives L for all pairs.
2. |W| in float32, with a bound on its rounding error, decides nearly all others.
3. The rest are computed from the definition in float64.

The counts therefore equal those of applying step 3 to every permutation. docs/method.md proves step 1.
"""

import math
from collections.abc import Callable, Iterable, Sequence

import torch
from torch import Tensor

from wordbreadth.hardware import copy_to_device, linear, map_over_cores
from wordbreadth.stats.pool import PooledSample, compute_statistic

_UNIT_ROUNDOFF = torch.finfo(torch.float32).eps / 2
_MAX_SERIAL_PAIRS = 4


def count_tails(samples: Sequence[PooledSample], label_blocks: Iterable[Tensor]) -> Tensor:
    """Return the counts of permutations with T >= observed (row 0) and T <= observed (row 1), one column per sample.

    All `samples` must have the same `n_x`, `n_y` and `dimension`.
    """
    counter = _TailCounter(samples)
    block_counts = [counter.count_block(labels) for labels in label_blocks]
    return torch.stack(block_counts).sum(dim=0)


class _TailCounter:
    """Runs the three steps for pooled samples of one shape. Each tensor attribute is indexed by pair."""

    def __init__(self, samples: Sequence[PooledSample]) -> None:
        self.samples = samples
        self.n_x = samples[0].n_x
        self.n_y = samples[0].n_y
        self.dimension = samples[0].dimension
        self.device = samples[0].x.rows.device
        scalars = [
            (sample.observed_statistic, sample.tie_tolerance, sample.squared_length, sample.squared_mean_distance)
            for sample in samples
        ]
        columns = copy_to_device(torch.tensor(scalars, dtype=torch.float64), self.device).T
        self.observed, self.tie_tolerance, self.squared_length, self.squared_mean_distance = columns
        self.row_projections = torch.stack([sample.compute_row_projections() for sample in samples])

        # Worst-case float32 errors: a sum of k terms is off by at most k unit roundoffs times their total magnitude.
        pooled_size = self.n_x + self.n_y
        total_norm = (self.n_x * pooled_size * (1 - self.squared_length)).sqrt()
        total_projection = self.row_projections.abs().sum(dim=1).double()
        self.norm_error = (pooled_size + 4 * self.dimension) * _UNIT_ROUNDOFF * total_norm
        self.projection_error = _UNIT_ROUNDOFF * ((self.n_x + 4) * total_projection + 2 * total_norm)

    def count_block(self, labels: Tensor) -> Tensor:
        """Return the tail counts, of shape (2, pair count), for one block of `labels`."""
        float_labels = labels.float()
        projections = linear(self.row_projections, float_labels)
        counts = torch.zeros((2, len(self.samples)), dtype=torch.int64, device=self.device)

        # Step 1: L alone.
        if self.n_x == self.n_y:
            is_above, is_below = self._classify_by_projection(projections, float_labels)
            counts += torch.stack([is_above.sum(dim=1, dtype=torch.int32), is_below.sum(dim=1, dtype=torch.int32)])
            is_undecided = is_above == is_below
        else:
            is_undecided = torch.ones_like(projections, dtype=torch.bool)
        pair_indices, permutation_indices = is_undecided.nonzero().T

        # Step 2: L and |W| in float32.
        norms = self._apply_by_pair(PooledSample.compute_sum_norms, float_labels, pair_indices, permutation_indices)
        undecided_projections = projections[pair_indices, permutation_indices]
        low, high = self._compute_statistic_bounds(pair_indices, undecided_projections.double(), norms.double())
        is_above = low > (self.observed + self.tie_tolerance)[pair_indices]
        is_below = high < (self.observed - self.tie_tolerance)[pair_indices]
        counts.index_add_(1, pair_indices, torch.stack([is_above, is_below]).long())
        undecided_indices = (is_above == is_below).nonzero()[:, 0]
        pair_indices = pair_indices[undecided_indices]
        permutation_indices = permutation_indices[undecided_indices]

        # Step 3: the definition in float64. A tie counts in both tails.
        exact = self._apply_by_pair(PooledSample.compute_exact_statistics, labels, pair_indices, permutation_indices)
        differences = exact - self.observed[pair_indices]
        tolerance = self.tie_tolerance[pair_indices]
        is_in_tail = torch.stack([differences >= -tolerance, differences <= tolerance])
        return counts.index_add_(1, pair_indices, is_in_tail.long())

    def _apply_by_pair(
        self,
        function: Callable[[PooledSample, Tensor], Tensor],
        labels: Tensor,
        pair_indices: Tensor,
        permutation_indices: Tensor,
    ) -> Tensor:
        """Return `function` of each pair's sample and its own rows of `labels`, concatenated over the pairs.

        `pair_indices` is sorted, and `permutation_indices` has the corresponding row indices into `labels`.
        """
        permutation_counts = torch.bincount(pair_indices, minlength=len(self.samples))
        indices_by_pair = permutation_indices.split(permutation_counts.tolist())
        tasks = []
        for sample, row_indices in zip(self.samples, indices_by_pair, strict=True):
            if len(row_indices) > 0:
                tasks.append((sample, row_indices))

        def run_task(task: tuple[PooledSample, Tensor]) -> Tensor:
            sample, row_indices = task
            if len(row_indices) == len(labels):
                return function(sample, labels)
            return function(sample, labels.index_select(0, row_indices))

        if len(tasks) > _MAX_SERIAL_PAIRS:
            results = map_over_cores(run_task, tasks, self.device)
        else:
            results = [run_task(task) for task in tasks]
        # The empty float64 tensor keeps `cat` valid when there are no tasks.
        return torch.cat([self.observed[:0], *results])

    def _compute_statistic_bounds(
        self, pair_indices: Tensor, projections: Tensor, norms: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return lower and upper bounds on T, from L (`projections`), |W| (`norms`) and their rounding errors."""
        pooled_squared_length = self.squared_length[pair_indices]
        squared_norms = norms.square()
        squared_length_x = pooled_squared_length + 2 * projections / self.n_x + squared_norms / self.n_x**2
        squared_length_y = pooled_squared_length - 2 * projections / self.n_y + squared_norms / self.n_y**2

        projection_error = self.projection_error[pair_indices]
        norm_error = self.norm_error[pair_indices]
        squared_norm_error = norm_error * (2 * norms + norm_error)
        error_x = 2 * projection_error / self.n_x + squared_norm_error / self.n_x**2
        error_y = 2 * projection_error / self.n_y + squared_norm_error / self.n_y**2

        low = compute_statistic(squared_length_x + error_x, squared_length_y - error_y, self.dimension)
        high = compute_statistic(squared_length_x - error_x, squared_length_y + error_y, self.dimension)
        return low, high

    def _classify_by_projection(self, projections: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """Return masks of the permutations whose L alone proves T strictly above, and strictly below, the observed T.

        The sample sizes must be equal. The groups' squared MRLs are then c + h and c - h, with h = 2L/n. The names
        follow docs/method.md: |T| exceeds the observed |T| if |h| > `outer_h`, and is less than it if |h| < `inner_h`.
        """
        min_c = self.squared_length
        max_c = self._compute_max_midpoint(labels)
        observed_magnitude = self.observed.abs()

        # The first two terms of the slope have their minimum at sqrt(2) - 1, and the third at `max_c`.
        argmin_c = min_c.clamp(min=math.sqrt(2) - 1).minimum(max_c)
        min_slope = 1 / (2 * argmin_c) + 1 / (1 - argmin_c) - 1 / (self.dimension - max_c)
        outer_h = (observed_magnitude + 2 * self.tie_tolerance) / (2 * min_slope.clamp(min=1e-300))
        c_endpoints = torch.stack([min_c, max_c])
        slope_sums = self._compute_slope(c_endpoints - outer_h) + self._compute_slope(c_endpoints + outer_h)
        inner_h = (observed_magnitude - 2 * self.tie_tolerance) / slope_sums.amax(dim=0)

        # Convert the limits on h to limits on L, with a margin for the rounding error of L.
        is_nonzero = observed_magnitude > 2 * self.tie_tolerance
        outer_limit = outer_h * self.n_x / 2 + self.projection_error
        inner_limit = torch.where(is_nonzero, inner_h, -outer_h) * self.n_x / 2 - self.projection_error

        # T and L have opposite signs. For a negative observed T, both limits are mirrored.
        is_positive = self.observed >= 0
        is_above = projections < torch.where(is_positive, -outer_limit, inner_limit).float()[:, None]
        is_below = projections > torch.where(is_positive, -inner_limit, outer_limit).float()[:, None]
        return is_above, is_below

    def _compute_max_midpoint(self, labels: Tensor) -> Tensor:
        """Return each pair's upper bound, over all `labels`, on c: the midpoint of the two groups' squared MRLs."""
        max_imbalance = (labels[:, : self.n_x].sum(dim=1) - self.n_x / 2).abs().max()
        singular_value_bounds = torch.stack(
            [sample.x.eigenvalue_bound.sqrt() + sample.y.eigenvalue_bound.sqrt() for sample in self.samples]
        )
        max_norm = singular_value_bounds * math.sqrt(self.n_x) / 2 + max_imbalance * self.squared_mean_distance.sqrt()
        return (self.squared_length + (max_norm / self.n_x) ** 2).clamp(max=1)

    def _compute_slope(self, squared_length: Tensor) -> Tensor:
        """Return the derivative of log kappa with respect to the squared MRL, or infinity outside its domain (0, 1)."""
        slope = 1 / (2 * squared_length) + 1 / (1 - squared_length) - 1 / (self.dimension - squared_length)
        return slope.where((squared_length > 0) & (squared_length < 1), math.inf)
