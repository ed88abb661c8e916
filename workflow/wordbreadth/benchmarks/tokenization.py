"""Benchmark tokenization, from a file to stored sentences, against loops that only split words in memory."""

import os
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from nltk import word_tokenize

from wordbreadth.benchmarks.measurement import Measurement
from wordbreadth.config.options import ReadOptions
from wordbreadth.corpus.datasets import list_dataset_files
from wordbreadth.corpus.reading import read_file
from wordbreadth.corpus.text.japanese import import_mecab
from wordbreadth.corpus.tokenization import tokenize_files
from wordbreadth.stats.baselines import measure_seconds

_JAPANESE_FILE_STRIDE = 5


def measure_tokenization(english_sentences: list[str]) -> Iterator[Measurement]:
    japanese_sentences = _read_japanese_sentences()
    fugashi, _ = import_mecab()
    tagger = fugashi.Tagger()

    def tokenize_english(sentence: str) -> list[str]:
        # nltk skips sentence segmentation, which `tokenize_files` has to do.
        return word_tokenize(sentence, preserve_line=True)

    def tokenize_japanese(sentence: str) -> list[str]:
        return [word.surface for word in tagger(sentence)]

    def tag_japanese(sentence: str) -> list[tuple[str, str, str]]:
        return [(word.surface, word.feature.lemma, word.feature.pos1) for word in tagger(sentence)]

    english_baselines: dict[str, Callable[[str], object]] = {"nltk's word_tokenize": tokenize_english}
    japanese_baselines: dict[str, Callable[[str], object]] = {
        "a fugashi loop for surfaces": tokenize_japanese,
        "a fugashi loop for surfaces, lemmas and tags": tag_japanese,
    }
    core_count = os.cpu_count() or 1
    with ProcessPoolExecutor(core_count, get_context("spawn")) as executor:
        yield from _measure_language("en", english_sentences, english_baselines, executor, core_count)
        yield from _measure_language("ja", japanese_sentences, japanese_baselines, executor, core_count)


def _read_japanese_sentences() -> list[str]:
    root, file_names = list_dataset_files("jeita")
    options = ReadOptions(format="chasen", language="ja")
    sentences: list[str] = []
    for file_name in file_names[::_JAPANESE_FILE_STRIDE]:
        sentences.extend(sentence.text for sentence in read_file(root / file_name, options))
    return sentences


def _measure_language(
    language: str,
    sentences: list[str],
    baselines: dict[str, Callable[[str], object]],
    executor: Executor,
    job_count: int,
) -> Iterator[Measurement]:
    """Yield one job's time against each of `baselines`, and then the time of `job_count` parallel jobs."""
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        (directory / "text.txt").write_text("\n".join(sentences), "utf-8")
        run_job = partial(tokenize_files, directory, [Path("text.txt")], ReadOptions(format="text", language=language))
        seconds = measure_seconds(partial(run_job, directory / "sentences", directory / "records"), 2)
        name = f"tokenizing, {language}, {sum(map(len, sentences)):,} characters"
        for baseline_name, tokenize_sentence in baselines.items():
            yield Measurement(name, seconds, baseline_name, _time_baseline(tokenize_sentence, sentences))

        sentence_paths = [directory / f"sentences{job}" for job in range(job_count)]
        record_paths = [directory / f"records{job}" for job in range(job_count)]
        parallel_seconds = measure_seconds(lambda: list(executor.map(run_job, sentence_paths, record_paths)), 2)
        yield Measurement(f"{job_count} such jobs in parallel", parallel_seconds, "sequential", job_count * seconds)


def _time_baseline(tokenize_sentence: Callable[[str], object], sentences: list[str]) -> float:
    return measure_seconds(lambda: [tokenize_sentence(sentence) for sentence in sentences], 2)
