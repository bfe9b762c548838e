import xml.etree.ElementTree

import pytest

from runner import docs
from runner.plot import Plot
from runner.processes import BenchError
from runner.report import Report, Table, at_least, at_most, duration, number
from runner.rig import ROOT
from runner.sections import SECTIONS


def test_figures_have_three_significant_digits():
    assert [number(value) for value in (0, 0.012345, 1.5, 100, 1234567)] == ["0", "0.0123", "1.5", "100", "1,230,000"]
    assert [duration(value) for value in (2.25, 36_906, 2e6)] == ["2.25 µs", "36.9 ms", "2 s"]


def test_a_verdict_rests_on_the_figure_and_not_on_its_rounding():
    assert at_least(2, 2, number) == ["2", "≥ 2", "met"]
    assert at_least(2, 1.9999, number) == ["2", "≥ 2", "**missed**"]
    assert at_most(2, 2.0001, number) == ["2", "≤ 2", "**missed**"]
    assert at_most(2, None, number) == ["not run", "≤ 2", ""]


def test_an_update_changes_only_its_own_block(tmp_path):
    page = tmp_path / "page.md"
    rest = "text\n<!-- two -->\nkept\n<!-- end -->\n"
    page.write_text(f"<!-- machine -->\n<!-- end -->\n<!-- one -->\nstale\n<!-- end -->\n{rest}")
    table, plot = Table("A", "B"), Plot("dots", "Dots", ("ours", "theirs"))
    table.add("fresh")
    plot.add("a < b", 0.5, None)

    docs.update(page, "one", Report([table], [plot]))
    block = "| A | B |\n|---|---|\n| fresh |  |\n\n![Dots](plots/dots.svg)"
    assert page.read_text().endswith(f"<!-- one -->\n\n{block}\n\n<!-- end -->\n{rest}")
    xml.etree.ElementTree.parse(tmp_path / "plots" / "dots.svg")
    with pytest.raises(BenchError, match="no place marked for three"):
        docs.update(page, "three", Report([table]))


@pytest.mark.parametrize("name", SECTIONS)
def test_the_docs_have_a_place_for_each_section(name):
    docs.with_block((ROOT / "docs" / "benchmarks.md").read_text(), name, "")
