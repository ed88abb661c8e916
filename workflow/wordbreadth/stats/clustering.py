"""Cluster a word's embeddings into a small number of meanings."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from wordbreadth.stats.breadth import FloatArray, IndexArray

MAX_MEANINGS = 6
_MAX_SAMPLE_SIZE = 1000
_MIN_MEAN_CLUSTER_SIZE = 5
_MIN_CLUSTER_SIZE = 3
_MIN_CLUSTER_PROPORTION = 0.04
_REFINEMENT_ITERATIONS = 3


def cluster_vectors(vectors: NDArray[np.floating]) -> tuple[IndexArray, FloatArray]:
    """Return each row's cluster label and its squared distance from that cluster's centroid.

    The clusters are fitted to an evenly spaced subsample, and are labeled from 0 in order of decreasing size.
    """
    stride = math.ceil(len(vectors) / _MAX_SAMPLE_SIZE)
    centroids = _fit_centroids(vectors[::stride].astype(np.float64))

    blocks = np.array_split(vectors, stride)
    distances = np.concatenate([_compute_squared_distances(block.astype(np.float64), centroids) for block in blocks])
    labels = distances.argmin(axis=1)
    labels_by_size = np.argsort(-np.bincount(labels), kind="stable")
    size_ranks = np.argsort(labels_by_size)
    return size_ranks[labels], distances.min(axis=1)


def _fit_centroids(sample: FloatArray) -> FloatArray:
    """Return the centroids of the Ward clustering, into 2 to `MAX_MEANINGS` clusters, with the best silhouette score.

    If no clustering has a positive score, the only centroid is the sample mean.
    """
    squared_distances = _compute_squared_distances(sample, sample)
    linkage = hierarchy.linkage(np.sqrt(squareform(squared_distances, checks=False)), "ward")
    max_cluster_count = min(MAX_MEANINGS, len(sample) // _MIN_MEAN_CLUSTER_SIZE)

    best_centroids = sample.mean(axis=0, keepdims=True)
    best_score = 0.0
    for cluster_count in range(2, max_cluster_count + 1):
        initial_labels = hierarchy.fcluster(linkage, cluster_count, "maxclust")
        centroids, labels = _refine_clusters(sample, initial_labels)
        if len(centroids) == 1:
            continue
        score = _compute_silhouette_score(squared_distances, labels)
        if score > best_score:
            best_centroids = centroids
            best_score = score
    return best_centroids


def _refine_clusters(sample: FloatArray, labels: IndexArray) -> tuple[FloatArray, IndexArray]:
    """Return the centroids and labels after k-means iterations that drop clusters too small to describe."""
    min_size = max(_MIN_CLUSTER_SIZE, _MIN_CLUSTER_PROPORTION * len(sample))
    for _ in range(_REFINEMENT_ITERATIONS):
        unique_labels, sizes = np.unique(labels, return_counts=True)
        retained_labels = unique_labels[sizes >= min_size]
        centroids = np.stack([sample[labels == label].mean(axis=0) for label in retained_labels])
        labels = _compute_squared_distances(sample, centroids).argmin(axis=1)
    return centroids, labels


def _compute_squared_distances(x: FloatArray, y: FloatArray) -> FloatArray:
    """Return the squared Euclidean distance between each row of `x` and each row of `y`."""
    squared_norms_x = (x**2).sum(axis=1)
    squared_norms_y = (y**2).sum(axis=1)
    return (squared_norms_x[:, None] + squared_norms_y - 2 * x @ y.T).clip(min=0)


def _compute_silhouette_score(distances: FloatArray, labels: IndexArray) -> float:
    """Return the mean silhouette coefficient of `labels`, given the matrix of pairwise `distances`."""
    is_member = labels[:, None] == np.unique(labels)
    other_member_counts = np.maximum(is_member.sum(axis=0) - is_member, 1)
    mean_distances = distances @ is_member / other_member_counts
    intra_cluster = mean_distances[is_member]
    nearest_cluster = np.where(is_member, np.inf, mean_distances).min(axis=1)
    denominators = np.maximum(np.maximum(intra_cluster, nearest_cluster), 1e-12)
    return float(np.mean((nearest_cluster - intra_cluster) / denominators))
