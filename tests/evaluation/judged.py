"""Synthetic word usage graphs and sense-tagged text."""

import random
from itertools import combinations

import pandas as pd

WORDS = ["bank", "light", "table", "letter", "market", "engine", "garden", "window", "doctor", "river", "note", "key"]
CONTEXT_WORDS = {
    "money": ["paid", "cash", "loan", "price", "debt", "sold"],
    "nature": ["wet", "green", "fish", "tree", "rain", "mud"],
}


def make_tagged_uses(words=WORDS, per_period=24, seed=0):
    """Return uses whose context words indicate their sense. In period 10, later `words` have more balanced senses."""
    rng = random.Random(seed)
    rows = []
    for word_index, word in enumerate(words):
        nature_fractions = {"9": 0.05 * (word_index % 3), "10": 0.5 * (word_index + 1) / len(words)}
        for period, nature_fraction in nature_fractions.items():
            for use_index in range(per_period):
                sense = "nature" if use_index < nature_fraction * per_period else "money"
                left_context = f" {' '.join(rng.sample(CONTEXT_WORDS[sense], 2))} "
                form = word + rng.choice(["", "s"])
                right_context = " ".join(rng.sample(CONTEXT_WORDS[sense], 3))
                text = f'{left_context}{form} "{right_context}".'
                start = len(left_context)
                rows.append((f"{period}-{use_index}", text, start, start + len(form), word, sense, period))
    return pd.DataFrame(rows, columns=["document", "text", "start", "end", "lemma", "sense", "period"])


def write_tagged(path, uses):
    uses.to_csv(path, sep="\t", index=False)
    return path


def write_graphs(directory, uses):
    """Write usage graphs. A sentence precedes each use. Of a pair's four judgments, one is 0 and one is inverted."""
    prefix = "A sentence before."
    offset = len(prefix)
    for word, word_uses in uses.groupby("lemma"):
        word_directory = directory / "data" / word
        word_directory.mkdir(parents=True)
        lines = ["lemma\tgrouping\tidentifier\tcontext\tindexes_target_token\tindexes_target_sentence"]
        for use in word_uses.itertuples():
            context = prefix + use.text
            token_span = f"{offset + use.start}:{offset + use.end}"
            lines.append(f"{word}\t{use.period}\t{use.document}\t{context}\t{token_span}\t{offset}:{len(context)}")
        (word_directory / "uses.csv").write_text("\n".join(lines) + "\n", "utf-8")

        lines = ["identifier1\tidentifier2\tjudgment"]
        for first, second in combinations(word_uses.itertuples(), 2):
            rating = 4 if first.sense == second.sense else 1
            pair = f"{first.document}\t{second.document}"
            reversed_pair = f"{second.document}\t{first.document}"
            lines += [f"{pair}\t{rating}", f"{reversed_pair}\t{rating}.0", f"{pair}\t0", f"{pair}\t{5 - rating}"]
        (word_directory / "judgments.csv").write_text("\n".join(lines) + "\n", "utf-8")
    return directory


def write_semcor(directory, uses):
    """Write `uses` as SemCor. Return `directory`, for use as NLTK_DATA."""
    semcor_directory = directory / "corpora" / "semcor"
    semcor_directory.mkdir(parents=True)
    for document, document_uses in uses.groupby("document"):
        sentences = ""
        for use in document_uses.itertuples():
            attributes = f'pos="NN" lemma="{use.lemma}" lexsn="{use.sense}"'
            left_context = use.text[: use.start].strip()
            form = use.text[use.start : use.end]
            right_context = use.text[use.end :].strip()
            sentences += f"<s><wf>{left_context}</wf><wf {attributes}>{form}</wf><wf>{right_context}</wf></s>"
        (semcor_directory / f"{document}.xml").write_text(f"<contextfile><context>{sentences}</context></contextfile>")
    return directory
