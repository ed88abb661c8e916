"""A study with every option resolved: what the analysis takes, and what its result records."""

from typing import Literal

from wordbreadth.config.options import DesignOptions, SamplingOptions, SignificanceOptions, VocabularyOptions
from wordbreadth.errors import InputError


class Study(SignificanceOptions, DesignOptions):
    kind: Literal["compare", "trend", "scan"]
    terms: list[str] = []
    pairs: list[tuple[str, str]] = []  # in place of `terms`, to compare each pair in the same way
    sampling: SamplingOptions = SamplingOptions()
    second_sampling: SamplingOptions | None = None  # for a second corpus whose words are counted in another way
    vocabulary: VocabularyOptions = VocabularyOptions()  # of a scan
    columns: list[str] | None = None  # kept with each use, besides those of the design; None keeps all

    def check_design(self, corpus_count: int) -> None:
        """Raise `InputError` if the study does not say what to compare, or says it twice."""
        grouping_count = bool(self.by) + bool(self.over) + (corpus_count > 1)
        if self.kind == "trend" and not self.over:
            raise InputError("a trend needs `over`: a column of years or dates")
        if self.kind == "compare" and self.over:
            raise InputError("`over` is for a trend or a scan")
        if grouping_count > 1:
            raise InputError("give only one of `by`, `over` and a second corpus")
        if self.kind == "compare" and grouping_count == 0 and len(self.terms) < 2:
            raise InputError("give two terms, or a column to compare `by`, or two corpora")
        if len(self.terms) > 1 and (self.by or corpus_count > 2):
            raise InputError("two terms are compared in one corpus or two, with no `by`")
        if self.kind == "scan" and grouping_count == 0:
            raise InputError("a scan needs `by`, `over` or a second corpus")
        if self.groups and not self.by:
            raise InputError("`groups` needs `by`")
        if self.period and not self.over:
            raise InputError("`period` needs `over`")
        if len(self.period) == 1 and self.period[0] <= 0:
            raise InputError(f"`period` must be wider than 0, got {self.period[0]:g}")
