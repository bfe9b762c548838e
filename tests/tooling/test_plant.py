import pathlib
import runpy

ROOT = pathlib.Path(__file__).resolve().parents[2]


def test_every_bug_still_has_one_place_to_be_planted():
    bugs = runpy.run_path(str(ROOT / "tests/simulation/plant.py"))["BUGS"]
    assert [(ROOT / bug.file).read_text().count(bug.right) for bug in bugs] == [1] * len(bugs)
