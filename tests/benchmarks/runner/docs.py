"""Writes reports into a Markdown page, each between the marks <!-- NAME --> and <!-- end -->."""

import os
import platform
import re
from pathlib import Path

from .processes import BenchError
from .report import Report


def write_plots(report: Report, folder: Path) -> None:
    for plot in report.plots:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{plot.name}.svg").write_text(plot.svg(), encoding="utf-8")


def describe_machine() -> str:
    model = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"Measured on {len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}."


def with_block(page: str, name: str, contents: str) -> str:
    start, end = f"<!-- {name} -->\n", "<!-- end -->"
    before, found_start, rest = page.partition(start)
    _, found_end, after = rest.partition(end)
    if not found_start or not found_end:
        raise BenchError(f"the page has no place marked for {name}")
    return f"{before}{start}\n{contents}\n\n{end}{after}"


def update(path: Path, name: str, report: Report) -> None:
    images = [f"![{plot.title}](plots/{plot.name}.svg)" for plot in report.plots]
    page = with_block(path.read_text(encoding="utf-8"), name, "\n\n".join([report.markdown(), *images]))
    path.write_text(with_block(page, "machine", describe_machine()), encoding="utf-8")
    write_plots(report, path.parent / "plots")
