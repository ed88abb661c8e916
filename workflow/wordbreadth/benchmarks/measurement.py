"""A benchmark result, and its format as a row of a Markdown table."""

from dataclasses import dataclass

TABLE_HEADER = "| work | time | baseline | speed-up | remark |\n|---|---|---|---|---|"


@dataclass(frozen=True)
class Measurement:
    name: str
    seconds: float
    baseline_name: str = ""
    baseline_seconds: float | None = None
    remark: str = ""

    def format_row(self) -> str:
        baseline_cells = "| |"
        if self.baseline_seconds:
            speedup = self.baseline_seconds / self.seconds
            baseline_cells = f"{self.baseline_name}: {_format_duration(self.baseline_seconds)} | {speedup:.3g}x |"
        return f"| {self.name} | {_format_duration(self.seconds)} | {baseline_cells} {self.remark} |"


def _format_duration(seconds: float) -> str:
    if seconds < 1:
        return f"{1000 * seconds:.3g} ms"
    return f"{seconds:.3g} s"
