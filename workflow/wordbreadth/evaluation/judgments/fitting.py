"""Fit a lens on sense-tagged uses, in closed form.

This is linear discriminant analysis within lemmas. The lens keeps the directions in which the scatter between a
lemma's senses is large, relative to the scatter within a sense and especially between its inflections.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import linalg, sparse

from wordbreadth.config.options import DeviceOptions
from wordbreadth.corpus import datasets
from wordbreadth.embedding.encoder import Encoder
from wordbreadth.embedding.lens import Lens
from wordbreadth.embedding.models import ModelSpec
from wordbreadth.errors import InputError
from wordbreadth.evaluation.judgments.dataset import embed_uses
from wordbreadth.evaluation.judgments.tagged import extract_forms, is_held_out, read_tagged

FloatArray = NDArray[np.floating]


@dataclass(frozen=True)
class Recipe:
    """The hyperparameters of `fit_lens`."""

    sentence_count: int = 10_000  # the size of the random sample
    seed: int = 0
    dimension: int = 48
    ridge: float = 5.0  # regularization: added to the scatter within one form and sense, whose mean variance is 1
    inflection_weight: float = 4.0  # of the scatter between the forms of one sense
    anchor: float = 0.8  # the constant last coordinate, relative to the mean norm of the other coordinates
    context_length: int = 128  # in tokens


def fit_on_semcor(model: ModelSpec, device_options: DeviceOptions, output: Path) -> None:
    """Fit a lens on SemCor and write it. This workflow stage produced the bundled lenses."""
    encoder = Encoder.from_spec(model, device_options.device, device_options.batch_tokens)
    root, files = datasets.list_dataset_files("semcor")
    fully_tagged_files = [file for file in files if "brownv" not in file.parts]  # brownv tags only verbs
    lens = fit_lens(encoder, read_tagged(root, fully_tagged_files), Recipe())
    lens.write(output)


def fit_lens(encoder: Encoder, tagged_uses: pd.DataFrame, recipe: Recipe) -> Lens:
    """Return a lens for the encoder's model, layer and pooling. Held-out lemmas are excluded from the fit."""
    uses = tagged_uses[~is_held_out(tagged_uses["word"])]
    shuffled_sentences = uses["text"].drop_duplicates().sample(frac=1, random_state=recipe.seed)
    uses = uses[uses["text"].isin(shuffled_sentences.head(recipe.sentence_count))]
    sense_counts = uses.groupby("word")["sense"].nunique()
    if not (sense_counts > 1).any():
        raise InputError("fitting a lens requires at least one word with uses in two or more senses")
    model = encoder.model.shorten_paths()
    vectors = embed_uses(
        lambda texts, spans: encoder.embed_layers(texts, spans, [model.layer], normalize=True)[0], uses
    )
    is_encodable = ~np.isnan(vectors[:, 0])
    weight, bias = fit_projection(vectors[is_encodable], uses[is_encodable], recipe)
    return Lens(model.name, model.revision, model.layer, model.pooling, recipe.context_length, weight, bias)


def fit_projection(
    vectors: FloatArray, uses: pd.DataFrame, recipe: Recipe
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return the weight and bias that standardize a vector, project it, and append the anchor coordinate.

    Without the anchor, the cosine distances within a word would depend on its distance from the global mean.
    """
    mean = vectors.mean(0, dtype=np.float64)
    scale = vectors.std(0, dtype=np.float64)
    standardized = ((vectors - mean) / scale).astype(np.float32)
    directions = _compute_discriminant_directions(standardized, uses.assign(form=extract_forms(uses)), recipe)
    directions /= np.linalg.norm(standardized @ directions, axis=1).mean()
    weight = directions / scale[:, None]
    bias = np.append(-mean @ weight, recipe.anchor)
    weight = np.pad(weight, [(0, 0), (0, 1)])
    return weight.astype(np.float32), bias.astype(np.float32)


def _compute_discriminant_directions(vectors: FloatArray, uses: pd.DataFrame, recipe: Recipe) -> FloatArray:
    word_means, word_counts = _compute_group_means(vectors, uses, ["word"])
    sense_means, sense_counts = _compute_group_means(vectors, uses, ["word", "sense"])
    form_means, form_counts = _compute_group_means(vectors, uses, ["word", "sense", "form"])
    weights = word_counts**-0.5  # so that a few very frequent words do not dominate
    sense_scatter = _compute_scatter(sense_means - word_means, weights * (sense_counts < word_counts))
    inflection_scatter = _compute_scatter(form_means - sense_means, weights * (form_counts < sense_counts))
    context_scatter = _compute_scatter(vectors - form_means, weights * form_counts / np.maximum(form_counts - 1, 1))

    hidden_size = vectors.shape[1]
    nuisance_scatter = context_scatter + recipe.inflection_weight * inflection_scatter
    nuisance_scatter += recipe.ridge * np.eye(hidden_size)
    direction_count = min(recipe.dimension - 1, hidden_size)
    eigenvalues, eigenvectors = linalg.eigh(
        sense_scatter, nuisance_scatter, subset_by_index=[hidden_size - direction_count, hidden_size - 1]
    )
    # With few senses, some eigenvalues are zero, and their eigenvectors depend only on rounding errors.
    return eigenvectors[:, eigenvalues > 1e-4 * eigenvalues.max()]


def _compute_group_means(
    vectors: FloatArray, uses: pd.DataFrame, group_columns: list[str]
) -> tuple[FloatArray, NDArray[np.intp]]:
    """Return, for each use, the mean vector and the size of its group."""
    group_ids = uses.groupby(group_columns).ngroup().to_numpy()
    group_sizes = np.bincount(group_ids)[group_ids]
    weights = (1 / group_sizes).astype(np.float32)
    averaging_matrix = sparse.csr_array((weights, (group_ids, np.arange(len(group_ids)))))
    return (averaging_matrix @ vectors)[group_ids], group_sizes


def _compute_scatter(deviations: FloatArray, weights: FloatArray) -> FloatArray:
    """Return the weighted covariance matrix, scaled to a mean variance of 1 unless it is zero."""
    weighted_deviations = deviations * np.sqrt(weights, dtype=np.float32)[:, None]
    scatter = (weighted_deviations.T @ weighted_deviations).astype(np.float64)
    return scatter / (scatter.diagonal().mean() or 1)
