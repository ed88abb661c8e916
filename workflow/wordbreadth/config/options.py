"""The options, each with its type, default and help. config/README.md is their reference.

An option declared here is a key of the config file, a keyword of `Corpus` and a flag of the commands.
"""

import codecs
import pkgutil
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveInt, model_validator

from wordbreadth.config.base import (
    CORPUS_COMMANDS,
    Alpha,
    Limit,
    Nullable,
    OneOrMany,
    OptionalString,
    PermutationCount,
    Section,
    StringList,
    declare_option,
    parse_null,
    require_one_of,
)
from wordbreadth.config.choices import MAX_PERMUTATIONS, POS_TAGS, Alternative, Pooling, Precision
from wordbreadth.config.datasets import OPEN_CORPORA, OPEN_CORPUS_NAMES, OPEN_CORPUS_PREFIXES

AUTO = "auto"
DEFAULT_MODEL = "default"
# A format is a module of this directory, which is listed and not imported.
FORMAT_NAMES = sorted(
    module.name for module in pkgutil.iter_modules([Path(__file__).parents[1] / "corpus" / "formats"])
)


def _normalize_encoding(encoding: str | None) -> str | None:
    try:
        return encoding and codecs.lookup(encoding).name
    except LookupError as error:
        raise ValueError(str(error)) from None


def _parse_columns(value: object) -> object:
    """Return a list of column names, or None for `all`."""
    if value == "all":
        return None
    if parse_null(value) is None:
        return []
    return value if isinstance(value, list) else [value]


_ListOrFile = BeforeValidator(lambda value: [] if parse_null(value) is None else value)
_OneOrManyWords = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)  # "all" is a word here
_ColumnsOrAll = BeforeValidator(_parse_columns)

Word = Annotated[str, Field(pattern=r"\S")]
WordList = Annotated[list[Word] | str, _ListOrFile]
PairList = Annotated[list[tuple[Word, Word]] | str, _ListOrFile]
PosTag = Annotated[str, AfterValidator(str.upper), require_one_of(POS_TAGS)]


class ReadOptions(Section):
    """How files are read into sentences."""

    format: Annotated[str, require_one_of([AUTO, *FORMAT_NAMES])] = declare_option(
        AUTO, "the format of the files", commands=CORPUS_COMMANDS, per_corpus=True
    )
    language: Annotated[str, Field(pattern=r"^([a-z]{2,3}|auto)$")] = declare_option(
        AUTO, "a code such as en or ja", commands=CORPUS_COMMANDS, per_corpus=True
    )
    encoding: Annotated[OptionalString, AfterValidator(_normalize_encoding)] = declare_option(
        None, "any of Python's codecs (default: detected)", commands=CORPUS_COMMANDS
    )
    line_breaks: Literal["auto", "join", "split"] = declare_option(
        AUTO, "join wrapped lines, or end a sentence at each line break", commands=CORPUS_COMMANDS
    )
    text_column: OptionalString = declare_option(
        None, "the column of a table that holds the text", commands=CORPUS_COMMANDS, metavar="COLUMN"
    )
    document_column: OptionalString = declare_option(
        None, "the column of document ids (default: each row is a document)", commands=CORPUS_COMMANDS, metavar="COLUMN"
    )


class ColumnOptions(Section):
    """Where documents get columns from, besides the files themselves."""

    metadata: OptionalString = declare_option(
        None,
        "a table of more columns, or a glob of tables, joined by file name, id or shared columns",
        commands=CORPUS_COMMANDS,
        metavar="FILE",
    )
    metadata_key: StringList = declare_option(
        [],
        "the column to join by, or TEXT_COLUMN=TABLE_COLUMN; repeat it for a key of several columns",
        commands=CORPUS_COMMANDS,
        metavar="COLUMN",
    )
    metadata_tables: StringList = declare_option(
        [], "tables in the corpus's directory that are not texts; planning adds those that it detects", commands=()
    )
    pattern: OptionalString = declare_option(
        None, "columns from file names, such as '{year}-{president}'", commands=CORPUS_COMMANDS
    )


class IndexOptions(ColumnOptions):
    """How a corpus's documents are described and counted."""

    deduplicate: bool = declare_option(
        True, "count repeated sentences each time", commands=CORPUS_COMMANDS, flag="--keep-repeats"
    )
    min_documents: PositiveInt = declare_option(5, "with fewer, runs of sentences are the unit", commands=())


class CorpusOptions(IndexOptions, ReadOptions):
    path: Annotated[StringList, Field(min_length=1)]
    exclude: StringList = declare_option([], "files to leave out", commands=CORPUS_COMMANDS, metavar="GLOB")

    @property
    def dataset(self) -> str | None:
        """The name of the open corpus that `path` stands for."""
        return OPEN_CORPUS_NAMES.get(self.path[0])

    @model_validator(mode="after")
    def _apply_dataset_defaults(self) -> Self:
        if not self.path[0].startswith(OPEN_CORPUS_PREFIXES):
            return self
        if self.dataset is None or len(self.path) > 1:
            raise ValueError(f"path must be one of {', '.join(OPEN_CORPUS_NAMES)}")
        if self.exclude:
            raise ValueError("`exclude` does not apply to an open corpus; select its documents with `where`")
        dataset = OPEN_CORPORA[self.dataset]
        self.format = dataset.format
        self.language = dataset.language
        self.pattern = self.pattern or dataset.pattern
        self.document_column = self.document_column or dataset.document_column
        return self


class ModelOptions(Section):
    name: str = declare_option(
        ..., "a hub name or local directory (default: that for the corpus's language)", keyword="model"
    )
    revision: OptionalString = declare_option(None, "the model's branch, tag or commit")
    layer: Annotated[int | None, Nullable] = declare_option(None, "default: the recommended layer, or else the last")
    precision: Literal["auto", Precision] | None = declare_option(None, "default: float32, or auto for a default model")
    lens: OptionalString = declare_option(None, "a lens that was fitted for this model")
    pooling: Pooling = declare_option("word", "which tokens are averaged")


class OccurrenceOptions(Section):
    """What counts as a use of a word, and how many are sampled."""

    unit: Literal["form", "lemma"] = declare_option("form", "what words are counted by", commands=CORPUS_COMMANDS)
    pos: Annotated[list[PosTag], OneOrMany] = declare_option(
        [], "count only this part of speech, such as NOUN", commands=CORPUS_COMMANDS
    )
    max_occurrences: Limit = declare_option(
        200,
        "the uses sampled in each group or period, or 'all' (default: 200 for compare, else 50 to 100)",
        metavar="N",
    )


class VocabularyOptions(Section):
    """Which words are ranked or scanned. A list is given as terms, or as the path of a file."""

    count: Annotated[NonNegativeInt | None, Nullable] = declare_option(
        None, "scan the N most frequent content words (default: 200)", commands=("scan",), metavar="N"
    )
    min_frequency: PositiveInt = declare_option(20, "leave out rarer words", commands=("scan",), metavar="N")
    max_frequency: Limit = declare_option(None, "leave out more frequent words", commands=())
    content_only: bool = declare_option(True, "leave out function words, numbers and names", commands=())
    include: WordList = declare_option([], "add these terms, whatever the filters say", commands=())
    exclude: WordList = declare_option([], "leave out these terms", commands=(), keyword="exclude_words")
    list: WordList = declare_option(
        [], "scan the terms in this list instead", commands=("scan",), keyword="words", metavar="FILE"
    )


class WordOptions(VocabularyOptions, OccurrenceOptions):
    """The config's `words`."""


class SeedOptions(Section):
    seed: Annotated[int, Field(ge=0, lt=2**63)] = declare_option(0, "fixes samples, pairs and permutations")


class SamplingOptions(SeedOptions, OccurrenceOptions):
    """All that determines a term's sample."""


class DesignOptions(Section):
    """Which documents a study compares, and what it treats as independent."""

    by: OptionalString = declare_option(
        None, "compare the groups that this column makes", commands=("compare", "scan"), metavar="COLUMN"
    )
    groups: Annotated[list[str], _OneOrManyWords] = declare_option(
        [],
        "only these values of --by, in this order",
        commands=("compare", "scan"),
        metavar="VALUE",
        nargs="+",
        extends=True,
    )
    over: OptionalString = declare_option(
        None, "a column of years, dates or numbers", commands=("trend", "scan"), metavar="COLUMN"
    )
    period: Annotated[list[float], OneOrMany] = declare_option(
        [],
        "a period's width, or the boundaries (default: a round width)",
        commands=("trend", "scan"),
        metavar="N",
        nargs="+",
    )
    where: OptionalString = declare_option(
        None, "only these documents, such as 'year >= 1960'", commands=CORPUS_COMMANDS, metavar="CONDITION"
    )
    within: OptionalString = declare_option(None, "compare only inside strata, such as genre", metavar="COLUMN")
    cluster: OptionalString = declare_option(
        None, "the independent unit (default: author, speaker or user, else document)", metavar="COLUMN"
    )


class StudyOptions(DesignOptions):
    """An entry of the config's `studies`."""

    compare: Annotated[list[Word], _OneOrManyWords, Field(max_length=2)] = []
    trend: Word | None = None
    scan: bool = False
    corpus: StringList = []
    model: OptionalString = None
    words: WordOptions = WordOptions()
    usage_graph: NonNegativeInt = 0
    columns: Annotated[list[str] | None, _ColumnsOrAll] = []  # kept with each use, besides the study's own


class SignificanceOptions(Section):
    alpha: Alpha = declare_option(0.05, "the significance level, or the false discovery rate of many tests")
    alternative: Alternative = declare_option(
        "two-sided", "greater tests that the first side is broader", commands=("compare", "trend")
    )
    permutations: PermutationCount = declare_option(
        9999, f"for the permutation tests, at most {MAX_PERMUTATIONS:,}", commands=("compare",), metavar="N"
    )


class PairTestOptions(SignificanceOptions):
    """The config's `test`."""

    pairs_per_job: PositiveInt = declare_option(500, "the pairs that one job tests", commands=())


class DeviceOptions(Section):
    """Where vectors are computed. No result depends on these."""

    device: Literal["auto", "cpu", "cuda"] = declare_option(AUTO, "auto takes CUDA if torch finds it")
    batch_tokens: Limit = declare_option(None, "the tokens that are embedded at once", commands=())


class ComputeOptions(DeviceOptions):
    threads: PositiveInt = declare_option(4, "the cores of one embedding job", commands=())
    megabytes_per_job: Annotated[float, Field(gt=0)] = declare_option(32, "for one tokenization job", commands=())
    occurrences_per_job: PositiveInt = declare_option(50_000, "for one embedding job", commands=())


Name = Annotated[str, Field(pattern=r"^\w[\w. -]*$")]


class Config(SeedOptions):
    """Corpora and the studies of them. A command or a call of `Corpus` is a config with one study."""

    corpora: Annotated[dict[Name, CorpusOptions], Field(min_length=1)]
    models: dict[Name, ModelOptions] = {}
    words: WordOptions = WordOptions()
    studies: dict[Name, StudyOptions] = {}
    test: PairTestOptions = PairTestOptions()
    compute: ComputeOptions = ComputeOptions()
