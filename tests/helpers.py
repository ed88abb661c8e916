"""Small synthetic corpora and embeddings, and a way to run the workflow as a user does."""

import json
import os
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted((ROOT / "docs").glob("*.md"))]
TINY_MODEL = "google/bert_uncased_L-2_H-128_A-2"
TABLES_TARGET = "results/tables/ranking.tsv"  # skips the figures and the report, which take a quarter of a run
NOUNS = ["bank", "river", "table", "light", "music", "garden", "doctor", "window", "letter", "market", "null", "engine"]
FRAMES = [
    "The {} stood near a {} in {}.",
    "Nobody saw the {} behind that {} until {}.",
    "Was a {} better than any {} before {}?",
    "She wrote about one {} and sold her {} in {}.",
]
BASE_CONFIG = {
    "corpora": {"main": "texts"},
    "models": {"tiny": {"name": TINY_MODEL, "layer": 2}},
    "words": {"list": NOUNS, "max_occurrences": 40},
    "pairs": [["bank", "river"]],
    "sampled_pairs": {"gaps": [1, 3], "pairs": 3},
    "test": {"permutations": 199},
    "senses": False,
    "experiments": {"calibration": False},
}


def write_corpus(directory, seed=0, documents=26):
    """Each noun is in about one sentence in six. "river" occurs in only one frame, so it is narrow."""
    rng = random.Random(seed)
    directory.mkdir(parents=True, exist_ok=True)
    broad_nouns = [noun for noun in NOUNS if noun != "river"]
    for document in range(documents):
        lines = [rng.choice(FRAMES).format(*rng.sample(broad_nouns, 2), rng.randrange(1000, 2000)) for _ in range(20)]
        lines += [f"We crossed the wide river in {rng.randrange(1000, 2000)}." for _ in range(3)]
        (directory / f"{document:02}.txt").write_text("\n".join(lines) + "\n", "utf-8")
    return directory


def make_embeddings(rng, size, dimension=16, noise=0.5):
    """Return rows of unequal length around a random direction."""
    center = rng.normal(size=dimension)
    rows = center / np.linalg.norm(center) + noise * rng.normal(size=(size, dimension)) / dimension**0.5
    return rows * rng.uniform(0.5, 2, (size, 1))


def normalize_rows(rows):
    rows = np.asarray(rows, np.float64)
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def list_code_blocks(language):
    """Return the docs' code blocks in one language."""
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [block for page in PAGES for block in pattern.findall(page.read_text("utf-8"))]


def run_command(*command, cwd=None, env=None, check=True):
    """Run a command, which must succeed or, with `check=False`, fail."""
    process = subprocess.run(
        list(map(str, command)), cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True
    )
    assert (process.returncode == 0) == check, process.stdout[-3000:] + process.stderr[-6000:]
    return process


def run_wordbreadth(*arguments, **options):
    return run_command(sys.executable, "-P", "-m", "wordbreadth", *arguments, **options)


def list_stored_vectors(store):
    """Return the encoder, sentence, start and end of each vector in a store."""
    return [
        (shard.parent.name, *row)
        for shard in store.glob("vectors/*/*.arrow")
        for row in pd.read_feather(shard, ["text_hash", "start", "end"]).itertuples(index=False)
    ]


class Project:
    def __init__(self, directory):
        self.directory = Path(directory)
        self.directory.mkdir(exist_ok=True)

    def configure(self, config=None, **changes):
        path = self.directory / "config.yaml"
        config = (config or json.loads(path.read_text("utf-8"))) | changes
        path.write_text(json.dumps(config, ensure_ascii=False), "utf-8")

    def run(self, *arguments, env=None, check=True):
        """Run the workflow. Return the number of jobs of each rule that ran, from the logs that they wrote."""
        previous_times = self.get_log_times()
        self.output = run_wordbreadth("run", *arguments, cwd=self.directory, env=env, check=check)
        new_logs = [log for log, _ in self.get_log_times().items() - previous_times.items()]
        return Counter(Path(log.parts[0]).stem for log in new_logs)

    def list_planned_rules(self, *arguments, env=None):
        """Return the rules that a dry run would execute."""
        output = run_wordbreadth("run", *arguments, "--dry-run", cwd=self.directory, env=env).stdout
        return set(re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):$", output, re.MULTILINE))

    def get_log_times(self):
        logs = self.directory / "results" / "logs"
        return {log.relative_to(logs): log.stat().st_mtime_ns for log in logs.rglob("*.log")}

    def list_shards(self):
        return sorted(self.directory.glob("results/store/vectors/*/*.arrow"))

    def list_vectors(self):
        return list_stored_vectors(self.directory / "results" / "store")

    def read_tables(self):
        return {path.name: path.read_text("utf-8") for path in (self.directory / "results" / "tables").iterdir()}

    def read_table(self, name):
        path = self.directory / "results" / "tables" / f"{name}.tsv"
        return pd.read_csv(path, sep="\t", keep_default_na=False, na_values=[""])
