"""The data of the Householder test's plots: its null distribution, and the vectors before and after alignment."""

import numpy as np

from wordbreadth.analysis.findings import Alignment
from wordbreadth.config.study import Study
from wordbreadth.embedding.store.shards import Vectors
from wordbreadth.hardware import choose_device
from wordbreadth.stats.aligned import compute_null_statistics, prepare_side
from wordbreadth.stats.breadth import Embeddings, FloatArray, compute_log_breadth
from wordbreadth.stats.pool import compute_reflection_axis, reflect_vectors

_MAX_POINT_COUNT = 150
_MAX_PERMUTED_ROWS = 10**8


def compute_alignment(x_vectors: Vectors, y_vectors: Vectors, study: Study, device: str) -> Alignment:
    x, y = Embeddings(x_vectors), Embeddings(y_vectors)
    seed = study.sampling.seed
    permutations = min(study.permutations, max(100, _MAX_PERMUTED_ROWS // (x.size + y.size)))
    x_side, y_side = prepare_side(x, "householder", seed), prepare_side(y, "householder", seed)
    counts, edges = np.histogram(compute_null_statistics(x_side, y_side, permutations, seed, choose_device(device)), 30)
    observed = compute_log_breadth(x.squared_length, x.dimension) - compute_log_breadth(y.squared_length, y.dimension)

    axis = compute_reflection_axis(x.direction, y.direction)
    points = {"x": x.get_unit_vectors(slice(_MAX_POINT_COUNT)), "y": y.get_unit_vectors(slice(_MAX_POINT_COUNT))}
    plane = _choose_plane(np.concatenate([points["x"], points["y"]]), axis)
    points["aligned_x"] = reflect_vectors(points["x"], axis)
    return Alignment(
        observed=float(observed),
        null_counts=counts.tolist(),
        null_edges=edges.round(6).tolist(),
        points={name: (vectors @ plane).round(3).tolist() for name, vectors in points.items()},
    )


def _choose_plane(vectors: FloatArray, axis: FloatArray) -> FloatArray:
    """Return two columns: the axis of the reflection, and the first principal component orthogonal to it."""
    centered = vectors - vectors.mean(0)
    residuals = centered - np.outer(centered @ axis, axis)
    components = np.linalg.svd(residuals, full_matrices=False).Vh[:2]
    components *= np.sign(components.sum(1, keepdims=True))
    return np.stack([-axis if axis.any() else components[1], components[0]], axis=1)
