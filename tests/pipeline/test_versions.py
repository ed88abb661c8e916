"""A stage whose output on a fixed input changes must have its version raised, or users would keep stale results.

After raising one, record the new output with: RECORD_STAGE_OUTPUTS=1 ./run test tests/pipeline/test_versions.py -n 0
"""

import json
import os
import re
import shutil

import pandas as pd
import pytest
from corpus_files import make_conllu
from helpers import ROOT, TINY_MODEL, Project, write_corpus

from wordbreadth import load_word
from wordbreadth.analysis.findings import read_findings
from wordbreadth.embedding.normalization import normalize_text
from wordbreadth.evaluation.experiments import EXPERIMENTS
from wordbreadth.report.records import convert_finding_to_dict
from wordbreadth.storage.digests import compute_digest
from wordbreadth.storage.serialization import read_parquet
from wordbreadth.storage.versions import VERSIONS

RECORD_PATH = ROOT / "tests/pipeline/stage_outputs.json"
IRREGULAR_TEXT = """Mr. Lee's well-known bank won't   shut. THE BANK ROSE!  See https://example.org &amp; more.

The members of the council agreed that the govern-
ment should give every farm in the valley a “fair”
share of the naïve café’s water. The bank rose.
"""
CONFIG = {
    "corpora": {"en": {"path": "en", "pattern": "{number}"}, "copy": "en", "ja": "ja.txt", "de": "de.txt"},
    "models": {"tiny": TINY_MODEL},
    "conditions": [{"corpus": "en", "pairs": [["bank", "river"]]}, {"corpus": "copy", "words": {"count": 0}}],
    "words": {"unit": "lemma", "count": 14, "max_occurrences": 30},
    "sampled_pairs": {"gaps": 3, "pairs": 3, "conditions": "en"},
    "across": [{"corpora": ["en", "copy"], "pairs": [["bank", "river"]]}],
    "studies": {
        "trend": {"trend": "bank|light", "over": "number", "corpus": "en", "where": "number < 26"},
        "scan": {"scan": True, "over": "number", "corpus": "en", "where": "number < 26"},
        "languages": {"compare": ["川", "Haus"], "corpus": ["ja", "de"]},
    },
    "test": {"permutations": 99},
    "senses": False,
    "experiments": {
        "calibration": {"trials": 3, "power_trials": 1, "permutations": 99, "conditions": "en"},
        "shuffled_labels": {"corpus": "en", "model": "tiny", "designs": ["trend"], "shuffles": 1, "words": 12},
    },
}


def digest_files(*paths):
    return {"files": compute_digest([read_parquet(path).to_json() for path in paths])}


def list_columns(*tables):
    """Return every cell of some tables or lists of records, by column. Text is replaced by its digest."""
    table = pd.concat([pd.json_normalize(table) if isinstance(table, list) else table for table in tables])
    columns = {}
    for name, values in table.items():
        if pd.api.types.is_numeric_dtype(values):
            columns[name] = [None if pd.isna(value) else float(f"{value:.7g}") for value in values]
        else:
            columns[name] = compute_digest(values.to_json(orient="values"))
    return columns


def list_finding_columns(*paths):
    records = []
    for path in sorted(paths):
        for finding in read_findings(path):
            record = convert_finding_to_dict(finding)
            rows = [row for key in ("groups", "periods", "contrasts", "words") for row in record.pop(key, [])]
            records += [{key: value for key, value in record.items() if not isinstance(value, list)}, *rows]
    return list_columns(records)


def is_same_cell(actual, expected):
    """Counts must be equal. Other numbers may differ by the rounding of other hardware."""
    if actual is None or expected is None or (actual.is_integer() and expected.is_integer()):
        return actual == expected
    return actual == pytest.approx(expected, rel=1e-3, abs=1e-5)


def find_changed_columns(actual, expected):
    def is_same_column(name):
        first, second = actual.get(name), expected.get(name)
        if isinstance(first, list) and isinstance(second, list):
            return len(first) == len(second) and all(map(is_same_cell, first, second, strict=True))
        return first == second

    return sorted(name for name in actual.keys() | expected.keys() if not is_same_column(name))


@pytest.mark.parametrize(
    "change",
    [
        {"slope": [-0.3, 0.1]},
        {"slope": [0.1, 0.3]},
        {"slope": [0.301, 0.1]},
        {"slope": [0.3, None]},
        {"uses": [100_001, 40]},
        {"verdict": ["narrowed", ""]},
        {"extra": [0, 0]},
    ],
    ids=str,
)
def test_the_fingerprint_sees_signs_counts_order_and_text(change):
    table = pd.DataFrame({"slope": [0.3, 0.1], "uses": [100_000, 40], "verdict": ["broadened", ""]})
    assert find_changed_columns(list_columns(table.assign(**change)), list_columns(table)) == list(change)
    assert not find_changed_columns(list_columns(table.assign(slope=[0.30001, 0.1])), list_columns(table))


def write_record(record):
    """One line for each column, so that a diff shows which changed."""
    text = re.sub(r"\[[^][]*\]", lambda match: "".join(match[0].split()), json.dumps(record, indent=1))
    RECORD_PATH.write_text(text + "\n")


def test_no_stages_output_changes_under_the_same_version(tmp_path):
    project = Project(tmp_path)
    texts = write_corpus(tmp_path / "en")
    shutil.copy(texts / "00.txt", texts / "26.txt")
    (texts / "27.txt").write_text(IRREGULAR_TEXT, "utf-8")
    (texts / "28.csv").write_text('doc,text,year\na,"A bank, a river.",1990\nb,Mice ran.,1991\n')
    (texts / "29.conllu").write_text(make_conllu("# sent_id = 1", "1|Banks|bank|NOUN", "2|shut|shut|VERB"))
    (tmp_path / "ja.txt").write_text("川で泳いで、家へ帰った。「図書館だ。」と言った。\n", "utf-8")
    (tmp_path / "de.txt").write_text("Die Häuser stehen am Fluss. Ich frage mich, was die Frage soll.\n", "utf-8")
    project.configure(CONFIG)
    project.run("results/tables/ranking.tsv")
    store = tmp_path / "results/store"
    ranked = store / "corpora/en/tiny"
    vectors = load_word("bank", tmp_path / "results", corpus="en").vectors
    outputs = {
        "tokenize": digest_files(*sorted(store.glob("corpora/*/[sr]e*s/*.parquet"))),
        "index": digest_files(*sorted(store.glob("corpora/*/*.parquet"))),
        "sample": digest_files(ranked / "uses.parquet"),
        "embed": {"normalised": compute_digest(str(normalize_text(IRREGULAR_TEXT, [(21, 25)])))}
        | list_columns(pd.DataFrame(vectors[:, :4], columns=list("abcd"))),
        "rank": list_columns(read_parquet(ranked / "ranking.parquet")),
        "pair": digest_files(ranked / "pairs/sampled.parquet"),
        "study": list_finding_columns(
            *store.glob("named_pairs/*/*.json"), *store.glob("studies/*/*.json"), *ranked.glob("tests/*.json")
        ),
        "summarize": list_finding_columns(*store.glob("summaries/*/*/*.json")),
        "report": {
            f"{path.stem}.{name}": column
            for path in sorted(tmp_path.glob("results/tables/*.tsv"))
            for name, column in list_columns(project.read_table(path.stem)).items()
        }
        | {
            "headers": compute_digest(
                {name: table.partition("\n")[0] for name, table in sorted(project.read_tables().items())}
            )
        },
    }
    assert outputs.keys() == VERSIONS.keys()
    outputs |= {
        name: list_columns(read_parquet(next(store.glob(f"experiments/{name}/*/0.*"))))
        for name in CONFIG["experiments"]
    }
    versions = VERSIONS | {name: experiment.VERSION for name, experiment in EXPERIMENTS.items()}

    recorded, is_version_raised = json.loads(RECORD_PATH.read_text()), False
    for stage, output in outputs.items():
        is_version_raised |= recorded.get(stage, {}).get("version") != versions[stage]
        if not is_version_raised:
            changed = find_changed_columns(output, recorded[stage]["output"])
            assert not changed, f"the output of '{stage}' changed: raise its version"
    if os.environ.get("RECORD_STAGE_OUTPUTS"):
        write_record({stage: {"version": versions[stage], "output": output} for stage, output in outputs.items()})
    else:
        assert not is_version_raised, "a version rose: record the new outputs, as this file's first lines say"
