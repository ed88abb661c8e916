import re

import pytest
import yaml
from helpers import BASE_CONFIG, ROOT, TINY_MODEL, Project, run_wordbreadth, write_corpus

from wordbreadth import InputError
from wordbreadth.config.validation import list_keys
from wordbreadth.embedding.models import get_default_spec
from wordbreadth.pipeline.workflow_config import WorkflowConfig, load_config
from wordbreadth.pipeline.workflow_plan import WorkflowPlan


@pytest.fixture(autouse=True)
def project_directory(tmp_path, monkeypatch):
    write_corpus(tmp_path / "texts", documents=2)
    monkeypatch.chdir(tmp_path)


def load_plan(config):
    return WorkflowPlan(load_config(config))


TWO_CORPORA = {"corpora": {"a": "texts", "b": "texts"}, "models": {"m": TINY_MODEL, "n": TINY_MODEL}}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"test": {"permutation": 5}}, "unknown key 'test.permutation'; did you mean 'permutations'"),
        ({"corpora": {"main": {"pth": "texts"}}}, "unknown key 'corpora.main.pth'; did you mean 'path'"),
        ({"test": {"alpha": 5}}, "test.alpha: Input should be less than 1"),
        ({"corpora": {"main": "absent"}}, "no corpus files at absent"),
        ({"corpora": {"main": "nltk:absent"}}, "must be one of nltk:brown"),
        ({"corpora": {"main": {"path": "texts", "format": "runes"}}}, "'runes' is not one of auto"),
        ({"corpora": {"main": {"path": "texts", "encoding": "klingon"}}}, "unknown encoding"),
        ({"models": {"m": "./absent/model"}}, "unknown model './absent/model'"),
        ({"models": {"m": {"name": TINY_MODEL, "layer": 9}}}, "layers 0 to 2"),
        ({"pairs": "absent.csv"}, "no list file at absent.csv"),
        ({"pairs": [["a", "b", "c"]]}, "pairs.0"),
        ({"pairs": ["bank", "river"]}, "as in [[bank, river]]"),
        ({"corpora": {"main": {"path": "texts", "language": "Japanese"}}}, "a code such as en or ja"),
        ({"pairs": [["a", False]]}, "put the word in quotes"),
        ({"conditions": [{"corpus": "main", "model": "big"}]}, "no model 'big'"),
        ({"experiments": {"timing": {"conditions": "other"}}}, "no condition 'other'"),
        ({"studies": {"s": {"trend": "bank"}}}, "studies.s: a trend needs `over`"),
        ({"studies": {"s": {"compare": "bank"}}}, "a column to compare `by`"),
        ({"studies": {"s": {"compare": "bank", "scan": True}}}, "give one of"),
        ({"studies": {"s": {"scan": True, "by": "a", "over": "b"}}}, "only one of `by`, `over`"),
        (TWO_CORPORA | {"studies": {"s": {"scan": True, "by": "a"}}}, "say which `corpus`"),
        ({"models": {"m": {"name": "default", "layer": 3}}}, "`layer` needs a named model"),
        ({"experiments": {"error_rates": True}}, "needs sense counts"),
        (
            TWO_CORPORA | {"across": [{"corpora": ["a", "b"], "model": ["m", "n"], "scan": True}]},
            "different models are refused",
        ),
        (
            TWO_CORPORA
            | {
                "conditions": [{"corpus": "a", "model": "m"}, {"corpus": "b", "model": "n"}],
                "across": [{"corpora": ["a", "b"], "scan": True}],
            },
            "different models are refused",
        ),
    ],
)
def test_an_invalid_config_gives_a_one_line_error(change, message):
    with pytest.raises(InputError, match=re.escape(message)) as raised:
        load_plan(BASE_CONFIG | change)
    assert "\n" not in str(raised.value)


def test_the_workflow_stops_at_that_line(tmp_path):
    project = Project(tmp_path)
    project.configure(BASE_CONFIG, sed=1)
    assert not project.run(check=False)
    assert "wordbreadth: config: unknown key 'sed'; did you mean 'seed'?" in project.output.stderr
    assert "Traceback" not in project.output.stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"corpora:\n\ta: texts\n", "line 2: not valid YAML"),
        (b"corpora: {a: texts}\npairs: [[a, b]\nseed: 1\n", "line 2: not valid YAML"),
        (b"pairs: [[a, b]]\npairs: [[c, d]]\n", "line 2: 'pairs' is given twice"),
        ("pairs: [[油, oil]]".encode("cp932"), "not UTF-8"),
        (b"", "no keys"),
    ],
)
def test_a_malformed_file_is_named_with_its_line(tmp_path, content, message):
    (tmp_path / "config.yaml").write_bytes(content)
    (line,) = run_wordbreadth("run", check=False).stderr.splitlines()
    assert line.startswith("wordbreadth: config.yaml") and message in line


def test_yaml_keeps_words_as_words(tmp_path):
    text = """
    corpora: {1975: {path: texts, language: no}}
    pairs: [[null, NA], [true, no], [.nan, 007], [Off, 1e3]]
    words: {list: [nan, No, null], count: null, max_occurrences: all}
    senses: no
    experiments: {calibration: off, timing: yes}
    """
    (tmp_path / "c.yaml").write_text(text)
    config = load_config(yaml.safe_load(text), [tmp_path / "c.yaml"])
    assert config.pairs == [("null", "NA"), ("true", "no"), (".nan", "007"), ("Off", "1e3")]
    assert config.words.list == ["nan", "No", "null"] and config.corpora["1975"].language == "no"
    assert config.words.count is config.words.max_occurrences is config.experiments.calibration is None
    assert not config.senses and config.experiments.timing.gap == 50


def test_merge_keys_share_options(tmp_path):
    text = """
    corpora:
      a: &shared {path: texts, language: no, min_documents: 3}
      b: {<<: *shared, min_documents: 4}
    """
    (tmp_path / "c.yaml").write_text(text)
    corpus = load_config(yaml.safe_load(text), [tmp_path / "c.yaml"]).corpora["b"]
    assert (corpus.path, corpus.language, corpus.min_documents) == (["texts"], "no", 4)


def test_a_model_that_is_named_like_the_default_is_not_replaced():
    experiments = {"calibration": False, "shuffled_labels": {"corpus": "main"}}
    plan = load_plan(BASE_CONFIG | {"models": {"roberta-base": TINY_MODEL}, "experiments": experiments})
    assert [plan.models[condition.model].spec.name for condition in plan.run.conditions] == [TINY_MODEL]
    (family,) = plan.run.select_families("shuffled_labels")
    assert family.model == "default-roberta-base" and plan.models[family.model].spec == get_default_spec({"en"}, "auto")


def test_default_models_follow_the_languages():
    corpora = {"en": "texts", "ja": {"path": "texts", "language": "ja"}}
    plan = load_plan({"corpora": corpora, "across": [{"corpora": ["ja", "en"], "pairs": [["油", "oil"]]}]})
    english, multilingual = get_default_spec({"en"}, "auto"), get_default_spec({"ja"}, "auto")
    expected = [("en", english), ("en", multilingual), ("ja", multilingual)]
    assert [(condition.corpus, plan.models[condition.model].spec) for condition in plan.run.conditions] == expected


def test_each_side_of_a_pair_across_corpora_keeps_its_own_unit():
    conditions = [{"corpus": "a", "model": "m", "words": {"unit": "lemma"}}, {"corpus": "b", "model": "m"}]
    across = [{"corpora": ["a", "b"], "pairs": [["bank", "bank"]]}]
    (job,) = load_plan(TWO_CORPORA | {"conditions": conditions, "across": across}).study_jobs.values()
    assert (job.task.sampling.unit, job.task.second_sampling.unit) == ("lemma", "form")


def test_studies_alone_rank_nothing():
    config = {"corpora": {"main": "texts"}, "models": {"m": TINY_MODEL}, "studies": {"s": {"compare": ["all", "no"]}}}
    assert load_plan(config).run.table_names == ["studies", "study_s"]
    assert "ranking" in load_plan(config | {"words": {"count": 5}}).run.table_names


@pytest.mark.parametrize(("count", "jobs"), [(10, 10), (300, 3)])
def test_a_short_list_of_pairs_is_a_job_each_and_a_long_one_is_not(count, jobs):
    pairs = [["bank", f"word{number}"] for number in range(count)]
    plan = load_plan(BASE_CONFIG | {"pairs": pairs, "test": {"pairs_per_job": 100}})
    assert len(plan.study_jobs) == jobs
    assert [list(pair) for job in plan.study_jobs.values() for pair in job.task.pairs] == pairs


@pytest.mark.parametrize("name", ["config", "open", "paper", "calibration"])
def test_shipped_configs_are_valid(name):
    path = ROOT / "config" / f"{name}.yaml"
    assert load_config(yaml.safe_load(path.read_bytes()), [path]).conditions


def test_every_key_is_documented():
    documented_keys = set(
        re.findall(r"\w+", " ".join(re.findall(r"`(.+?)`", (ROOT / "config/README.md").read_text("utf-8"))))
    )
    assert (list_keys(WorkflowConfig)) - documented_keys == set()


def test_the_conda_environment_has_the_pinned_versions():
    pinned = (ROOT / "envs/requirements.txt").read_text().split()
    assert set(yaml.safe_load((ROOT / "envs/environment.yaml").read_bytes())["dependencies"][-1]["pip"]) < set(pinned)
