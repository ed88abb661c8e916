"""The experiments' jobs, run in this process on small generated corpora."""

import json
import random
import sys

import pandas as pd
import pytest
from helpers import TINY_MODEL, run_command

from wordbreadth.config.options import CorpusOptions, PairTestOptions, SamplingOptions, VocabularyOptions
from wordbreadth.embedding.models import resolve_model
from wordbreadth.embedding.store.identity import ModelIdentity
from wordbreadth.embedding.store.vector_store import VectorStore
from wordbreadth.errors import InputError
from wordbreadth.evaluation.experiments import EXPERIMENTS
from wordbreadth.evaluation.experiments.base import ExperimentJob, Outcome, select_conditions
from wordbreadth.pipeline import stages
from wordbreadth.pipeline.corpora import plan_corpus
from wordbreadth.sampling.vocabulary import sample_vocabulary
from wordbreadth.storage.paths import CorpusPaths, StorePaths

MODEL_NAME = "tiny"
SAMPLING = SamplingOptions(max_occurrences=30)
CONTEXT_WORDS = {
    "bank": "paid rich cheap costly borrowed sold owed lent saved spent bought taxed",
    "river": "wet deep muddy cold flowed rained swam flooded green wide frozen sank",
    "music": "loud soft sang played danced heard tuned quiet sweet rang sounded slow",
    "doctor": "sick ill cured healed treated hurt weak died tested pale injured nursed",
    "engine": "fast hot drove turned burned started broke roared oily powered ran fixed",
}
CONDITIONS = [("brown", "bert"), ("brown", "gpt"), ("bnc", "bert")]


def build_corpus(options, directory, name):
    return stages.build_corpus(plan_corpus(options, lemmatize=False), CorpusPaths(directory), name)


def build_tagged_corpus(directory, document_count, uses_per_document):
    """Each sentence has one noun, among words of that noun's own topic."""
    rng = random.Random(0)
    (directory / "texts").mkdir()
    for index in range(document_count):
        lines = []
        for _ in range(uses_per_document):
            for noun, context in CONTEXT_WORDS.items():
                tokens = [f"{word}/RB" for word in rng.sample(context.split(), 5)]
                tokens.insert(2, f"{noun}/NN")
                lines.append(" ".join(tokens) + " ./.\n")
        (directory / "texts" / f"{index:02}.txt").write_text("".join(lines))
    options = CorpusOptions(path=[str(directory / "texts")], format="tagged", language="en")
    return build_corpus(options, directory / "corpus", "topics")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    paths = StorePaths(tmp_path_factory.mktemp("store"))
    vector_store = VectorStore(paths, ModelIdentity.from_spec(resolve_model(TINY_MODEL)))
    vector_store.directory.mkdir(parents=True)
    return vector_store


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, store):
    """22 documents, with a ranking of their five nouns."""
    stored_corpus = build_tagged_corpus(tmp_path_factory.mktemp("topics"), document_count=22, uses_per_document=16)
    ranking_paths = stored_corpus.paths.get_ranking(MODEL_NAME)
    sample_vocabulary(ranking_paths, VocabularyOptions(list=list(CONTEXT_WORDS)), SAMPLING, occurrences_per_job=1000)
    stages.rank_words(ranking_paths, store, senses=False)
    return stored_corpus


def run_jobs(experiment, corpus, store, **test_options):
    """Return the results of each job."""
    planned = json.loads(json.dumps(experiment.plan_jobs(PairTestOptions(**test_options))))
    jobs = [ExperimentJob(parameters, SAMPLING, [corpus], store, MODEL_NAME, build_corpus) for parameters in planned]
    return [experiment.run(job) for job in jobs]


def compute_table(experiment, corpus, store):
    table = experiment.summarize(pd.concat(run_jobs(experiment, corpus, store), ignore_index=True))
    assert table.columns.tolist() == experiment.COLUMNS
    return table


def test_importing_experiments_loads_no_heavy_module():
    script = "import sys, wordbreadth.evaluation.experiments; print(*sys.modules)"
    modules = set(run_command(sys.executable, "-c", script).stdout.split())
    assert not modules & {"torch", "scipy", "matplotlib", "wordbreadth.analysis", "wordbreadth.corpus"}


@pytest.mark.parametrize(
    ("names", "expected"),
    [([], CONDITIONS), (["brown"], CONDITIONS[:2]), (["bnc", "brown/gpt"], CONDITIONS[1:])],
)
def test_conditions_are_selected_by_corpus_or_full_name(names, expected):
    assert select_conditions(names, CONDITIONS) == expected


def test_unknown_condition_raises():
    with pytest.raises(InputError, match="no condition 'bnc/gpt'; there is: brown, brown/bert, brown/gpt, bnc, "):
        select_conditions(["bnc/gpt"], CONDITIONS)


def test_pair_results_do_not_depend_on_job_size(corpus, store):
    experiment = EXPERIMENTS["gap_rejection"](gaps=[1, 2, 50], pairs=4, permutations=99)
    (expected,) = run_jobs(experiment, corpus, store)
    job_results = run_jobs(experiment, corpus, store, pairs_per_job=5)
    assert [len(results) for results in job_results] == [5, 2, 0]
    pd.testing.assert_frame_equal(pd.concat(job_results, ignore_index=True), expected)
    assert (expected["n_x"] == expected["n_y"]).all()


def test_pair_jobs_depend_only_on_the_test_options_that_they_use():
    test = PairTestOptions(alpha=0.2, alternative="less", permutations=7, pairs_per_job=9999)
    assert EXPERIMENTS["error_rates"]().plan_jobs(test) == [{"start": 0, "stop": 1000, "permutations": 7}]
    assert EXPERIMENTS["gap_rejection"]().plan_jobs(test) == [{"start": 0, "stop": 1000, "permutations": 5000}]


def test_gap_precision_without_sense_counts_has_no_rates(corpus, store):
    experiment = EXPERIMENTS["gap_precision"](gaps=[1], pairs=2)
    (results,) = run_jobs(experiment, corpus, store)
    table = experiment.summarize(results)
    assert results.empty
    assert (table["pairs"] == 0).all()
    assert table["precision"].isna().all()
    figure = experiment.draw_figure("gap_precision", [Outcome("topics", MODEL_NAME, experiment, results, table)])
    assert "no pairs to count" in figure.axes[0].texts[0].get_text()


def test_shuffled_labels_skips_designs_that_the_corpus_cannot_have(corpus, store):
    table = compute_table(EXPERIMENTS["shuffled_labels"](corpus="topics", words=3, shuffles=2), corpus, store)
    breadth_rows = table.query("test == 'breadth' and alpha == 0.05")
    assert breadth_rows["design"].tolist() == [
        "5 documents a side",
        "8 documents a side",
        "two groups",
        "three groups",
        "two groups within strata",
        "trend",
        "chapters of one text",
        "2 documents a side",
    ]
    # A text of chapters may have too few uses of a word to be tested.
    assert (breadth_rows.query("design != 'chapters of one text'")["trials"] == 6).all()
    assert (table.query("design == 'two groups' and test == 'shift'")["trials"] == 6).all()


def test_planted_change_is_detected_in_a_corpus_of_one_document(tmp_path, store):
    corpus = build_tagged_corpus(tmp_path, document_count=1, uses_per_document=140)
    table = compute_table(EXPERIMENTS["planted_change"](corpus="topics", pairs=1, uses=16), corpus, store)
    shares = table.set_index(["change", "outcome"])["share"]
    assert shares["broadens", "broadened, and the reason is the planted uses"] == 1
    assert shares["replaced", "shifted"] == 1


def test_planted_change_requires_two_frequent_nouns(corpus, store):
    with pytest.raises(InputError, match="needs 2 nouns with 385 uses each"):
        run_jobs(EXPERIMENTS["planted_change"](corpus="topics"), corpus, store)
