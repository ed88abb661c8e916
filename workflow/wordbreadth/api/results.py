"""The results that `Corpus` returns: findings, with their tables, figures and pages."""

import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

import pandas as pd
from pandas.plotting import PlotAccessor

from wordbreadth.analysis.findings import AnyFinding, ComparisonFinding, Finding, ScanFinding, TrendFinding
from wordbreadth.api.outputs import check_outputs
from wordbreadth.errors import InputError
from wordbreadth.report.finding_tables import build_finding_table, build_meaning_table, build_use_table
from wordbreadth.report.records import convert_finding_to_dict
from wordbreadth.report.text import format_paragraphs
from wordbreadth.storage.destinations import write_destination, write_with_checksum

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result(Finding):
    """What every result has. Each key of `to_dict` is also an attribute."""

    _input_patterns: Sequence[str] = ()

    @classmethod
    def from_finding(cls, finding: AnyFinding, input_patterns: Sequence[str] = ()) -> Self:
        """Raise `InputError` if the finding has no verdict. No output may replace a file of `input_patterns`."""
        if not isinstance(finding, ScanFinding) and finding.note:
            raise InputError(f"no verdict: {finding.note}")
        result = cls(**vars(finding))
        result._input_patterns = input_patterns
        return result

    def to_dict(self) -> dict[str, Any]:
        """Return what the command prints with --json."""
        return convert_finding_to_dict(self._finding)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each group or period, or for each word of a scan."""
        return build_finding_table(self._finding)

    groups = periods = table

    @property
    def uses(self) -> pd.DataFrame:
        """Every embedded use, with its group, its meaning and its document's columns."""
        return build_use_table(self._finding)

    @property
    def meanings(self) -> pd.DataFrame:
        """The clusters of similar uses, with the share of each in each group or period."""
        return build_meaning_table(self._finding)

    @property
    def summary(self) -> list[str]:
        """The paragraphs that the command prints."""
        return format_paragraphs(self._finding)

    @property
    def ratio_numerator(self) -> str:
        return self.get_ratio_names()[0]

    @property
    def ratio_denominator(self) -> str:
        return self.get_ratio_names()[1]

    @property
    def model(self) -> str:
        return self.method.model.name

    @property
    def revision(self) -> str | None:
        return self.method.model.revision

    @property
    def layer(self) -> int:
        return self.method.model.layer

    @property
    def precision(self) -> str:
        return self.method.model.precision

    @property
    def lens(self) -> str | None:
        return self.method.model.lens

    @property
    def pooling(self) -> str:
        return self.method.model.pooling

    def plot(self) -> Figure:
        from wordbreadth.plotting.style import use_style
        from wordbreadth.report.figures.findings import draw_finding

        with use_style():
            return draw_finding(self._finding)

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the page."""
        from wordbreadth.report.page import render_finding_page

        check_outputs({"the report": os.fspath(path)}, self._input_patterns)
        write_destination(Path(path), render_finding_page(self._finding).encode())

    def usage_graph(self, path: str | os.PathLike[str], pairs: int = 100) -> None:
        """Write a zip of `pairs` sampled pairs of uses in the word usage graph layout, for people to judge."""
        from wordbreadth.report.usage_graph import write_usage_graph

        check_outputs({"the usage graph": os.fspath(path)}, self._input_patterns)
        archive = io.BytesIO()
        write_usage_graph(archive, self.uses, pairs, self.method.study.sampling.seed)
        write_with_checksum(Path(path), archive.getvalue())

    def __repr__(self) -> str:
        return "\n\n".join(self.summary)

    def _repr_html_(self) -> str:
        from wordbreadth.report.page import render_finding_fragment

        return render_finding_fragment(self._finding)

    @property
    def _finding(self) -> AnyFinding:
        return cast(AnyFinding, self)


class ComparisonResult(Result, ComparisonFinding):
    """The result of `Corpus.compare`."""

    @property
    def contrasts(self) -> list[dict[str, Any]]:
        """Among more than two groups, the test of each against the rest."""
        return self.to_dict().get("contrasts", [])


class TrendResult(Result, TrendFinding):
    """The result of `Corpus.trend`."""


class ScanResult(Result, ScanFinding):
    """The `result` of a `ScanTable`."""

    @property
    def words(self) -> list[dict[str, Any]]:
        """The rows of `table`."""
        return self.to_dict()["words"]

    @property
    def leading(self) -> list[dict[str, Any]]:
        """The leading words, each as `to_dict` of its own comparison or trend."""
        return list(map(convert_finding_to_dict, self.leading_findings))

    @property
    def tested(self) -> int:
        return self.tested_word_count

    @property
    def found(self) -> int:
        return self.significant_word_count


type AnyResult = ComparisonResult | TrendResult | ScanResult


class _ScanPlotAccessor(PlotAccessor):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """With no arguments, return the scan's own figure. With any, plot as a DataFrame does."""
        if args or kwargs:
            return super().__call__(*args, **kwargs)
        return self._parent.result.plot()


class ScanTable(pd.DataFrame):
    """A scan's words, a row each. `result` has the rest, and the whole table is displayed and plotted as that is."""

    _internal_names: ClassVar = [*pd.DataFrame._internal_names, "result"]
    _internal_names_set: ClassVar = set(_internal_names)
    result: ScanResult

    @classmethod
    def from_result(cls, result: ScanResult) -> Self:
        table = cls(result.table)
        table.result = result
        return table

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self)

    @property
    def plot(self) -> _ScanPlotAccessor:
        return _ScanPlotAccessor(self)

    def report(self, path: str | os.PathLike[str]) -> None:
        self.result.report(path)

    def _repr_html_(self) -> str:
        return self.result._repr_html_()
