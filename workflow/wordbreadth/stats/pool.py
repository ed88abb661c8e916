"""The pooled sample of a permutation test, in which X is reflected without being copied."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from wordbreadth.hardware import copy_to_device, linear
from wordbreadth.stats.breadth import EPSILON, Embeddings, FloatArray, compute_log_breadth

_MIN_DIRECTION_DISTANCE = 1e-6
_MAX_PRODUCT_ELEMENTS = {"cpu": 1 << 20, "cuda": 1 << 28}


def compute_reflection_axis(source: FloatArray, target: FloatArray) -> FloatArray:
    """Return the unit vector u for which I - 2uu' swaps the unit vectors `source` and `target`.

    If they are equal, return the zero vector, which gives the identity.
    """
    difference = source - target
    distance = np.linalg.norm(difference)
    if distance > _MIN_DIRECTION_DISTANCE:
        return difference / distance
    return np.zeros_like(difference)


def reflect_vectors(vectors: FloatArray, axis: FloatArray) -> FloatArray:
    """Return the Householder reflection I - 2uu' of one vector or of each row of a matrix, where u is `axis`."""
    return vectors - 2 * (vectors @ axis)[..., None] * axis


def compute_statistic(squared_length_x: Tensor, squared_length_y: Tensor, dimension: int) -> Tensor:
    """Return T = log breadth(X) - log breadth(Y) from the two groups' squared MRLs.

    T is decreasing in `squared_length_x` and increasing in `squared_length_y`.
    """
    squared_lengths = torch.stack([squared_length_x, squared_length_y]).clamp(EPSILON, 1 - EPSILON)
    kappa = squared_lengths.sqrt() * (dimension - squared_lengths) / (1 - squared_lengths)
    return (kappa[1] / kappa[0]).log()


class DeviceEmbeddings:
    """One word's embeddings on a torch device, with the derived tensors that all of its pairs share."""

    def __init__(self, embeddings: Embeddings, device: torch.device) -> None:
        self.embeddings = embeddings
        self.rows = copy_to_device(torch.from_numpy(embeddings.rows), device)
        self.inverse_norms = copy_to_device(torch.from_numpy(embeddings.inverse_norms), device)
        mean = copy_to_device(torch.from_numpy(embeddings.mean), device)
        self.centered_rows = torch.empty(self.rows.shape, dtype=torch.float32, device=device)
        for block in embeddings.get_row_blocks():
            block_rows = self.rows[block].to(torch.float64, copy=True)
            block_rows.mul_(self.inverse_norms[block, None])
            self.centered_rows[block] = block_rows.sub_(mean)

    @cached_property
    def eigenvalue_bound(self) -> Tensor:
        """An upper bound on the scatter matrix's eigenvalues: the fourth root of the sum of their fourth powers."""
        size, dimension = self.embeddings.size, self.embeddings.dimension
        # Both Gram matrices have the same nonzero eigenvalues, so use the smaller one.
        factor = self.centered_rows if size <= dimension else self.centered_rows.T
        gram = linear(factor, factor)
        trace = size * (1 - self.embeddings.squared_length)
        gram /= trace  # prevents underflow in the powers
        relative_bound = linear(gram, gram).double().norm().sqrt()
        rounding_error = (size + dimension) * torch.finfo(torch.float32).eps
        return (relative_bound * (1 + rounding_error) + rounding_error) * trace

    def project_centered_rows(self, vector: Tensor) -> Tensor:
        """Return the dot product of each centered row with the float64 `vector`."""
        return torch.cat([self.centered_rows[block].double() @ vector for block in self.embeddings.get_row_blocks()])

    def sum_selected_rows(self, labels: Tensor) -> Tensor:
        """Return the float64 sum of the unit vectors that each row of 0/1 `labels` selects."""
        weights = labels * self.inverse_norms
        block_sums = [weights[:, block] @ self.rows[block].double() for block in self.embeddings.get_row_blocks()]
        return sum(block_sums[1:], start=block_sums[0])


class PooledSample:
    """The pooled rows Z = [X reflected along `axis`; Y], represented by the two centered samples and a few vectors.

    Attributes
    ----------
    squared_length : float
        The squared MRL of Z.
    squared_mean_distance : float
        The squared distance between the mean of the reflected X and the mean of Y.
    observed_statistic : float
        T for the original labels.
    tie_tolerance : float
        The largest difference at which two values of T count as tied.
    """

    def __init__(self, x: DeviceEmbeddings, y: DeviceEmbeddings, axis: FloatArray) -> None:
        self.x = x
        self.y = y
        self.n_x = x.embeddings.size
        self.n_y = y.embeddings.size
        self.size = self.n_x + self.n_y
        self.dimension = x.embeddings.dimension

        mean_x = reflect_vectors(x.embeddings.mean, axis)
        mean_y = y.embeddings.mean
        pooled_mean = (self.n_x * mean_x + self.n_y * mean_y) / self.size
        mean_difference = mean_x - mean_y
        self.squared_length = float(pooled_mean @ pooled_mean)
        self.squared_mean_distance = float(mean_difference @ mean_difference)
        self._mean_difference_projection = float(mean_difference @ pooled_mean)

        host_vectors = np.stack([axis, pooled_mean, reflect_vectors(pooled_mean, axis), mean_difference])
        device_vectors = copy_to_device(torch.from_numpy(host_vectors), x.rows.device)
        self._axis, self._pooled_mean, self._reflected_pooled_mean, _ = device_vectors
        self._axis_float32, _, _, self._mean_difference_float32 = device_vectors.float()

        squared_lengths = np.array([x.embeddings.squared_length, y.embeddings.squared_length])
        log_breadths = compute_log_breadth(squared_lengths, self.dimension)
        self.observed_statistic = float(-np.diff(log_breadths)[0])
        # The float64 rounding error of a squared MRL, amplified by the derivative of T.
        self.tie_tolerance = float(1e-12 * (1 / squared_lengths + 1 / (1 - squared_lengths)).sum())

    def compute_exact_statistics(self, labels: Tensor) -> Tensor:
        """Return T for each row of `labels`, computed from the definition in float64."""
        sums_x = self.x.sum_selected_rows(labels[:, : self.n_x])
        sums_x = torch.addr(sums_x, sums_x @ self._axis, self._axis, alpha=-2)
        sums_x += self.y.sum_selected_rows(labels[:, self.n_x :])
        sums_y = self.size * self._pooled_mean - sums_x
        squared_length_x = sums_x.square().sum(dim=1) / self.n_x**2
        squared_length_y = sums_y.square().sum(dim=1) / self.n_y**2
        return compute_statistic(squared_length_x, squared_length_y, self.dimension)

    def compute_row_projections(self) -> Tensor:
        """Return the dot product of each centered pooled row with the pooled mean, rounded to float32 only once."""
        offset = self._mean_difference_projection / self.size
        projections_x = self.x.project_centered_rows(self._reflected_pooled_mean) + self.n_y * offset
        projections_y = self.y.project_centered_rows(self._pooled_mean) - self.n_x * offset
        return torch.cat([projections_x, projections_y]).float()

    def compute_sum_norms(self, labels: Tensor) -> Tensor:
        """Return the norm of the sum of the centered pooled rows that each row of float32 `labels` selects."""
        centered_rows = labels.new_empty((self.size, self.dimension))
        rows_x = centered_rows[: self.n_x]
        rows_y = centered_rows[self.n_x :]
        torch.add(self.x.centered_rows, self._mean_difference_float32, alpha=self.n_y / self.size, out=rows_x)
        rows_x.addr_(self.x.centered_rows @ self._axis_float32, self._axis_float32, alpha=-2)
        torch.add(self.y.centered_rows, self._mean_difference_float32, alpha=-self.n_x / self.size, out=rows_y)

        chunk_size = max(1, _MAX_PRODUCT_ELEMENTS[labels.device.type] // self.dimension)
        return torch.cat([linear(chunk, centered_rows.T).norm(dim=1) for chunk in labels.split(chunk_size)])
