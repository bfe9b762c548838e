import json
import shutil
import subprocess
import sys

import pytest

import tidy

pytestmark = pytest.mark.skipif(not shutil.which(tidy.CLANG_TIDY), reason="./dev lint installs clang-tidy")

FAULTY_HEADER = "inline int* nothing() { return 0; }\n"


class Project:
    """Two sources, of which both include shared.hpp and one includes own.hpp."""

    def __init__(self, root):
        self.root = root
        root.mkdir()
        self.write(".clang-tidy", "{Checks: '-*,modernize-use-nullptr', WarningsAsErrors: '*', HeaderFilterRegex: .*}")
        self.write("shared.hpp", "")
        self.write("own.hpp", "")
        self.write("a.cpp", '#include "shared.hpp"\n#include "own.hpp"\n')
        self.write("b.cpp", '#include "shared.hpp"\n')
        self.compile_with("")

    def write(self, name, text):
        (self.root / name).write_text(text)

    def compile_with(self, flags):
        entries = [
            {"directory": str(self.root), "file": str(source), "command": f"c++ {flags} -c {source}"}
            for source in self.root.glob("*.cpp")
        ]
        self.write("compile_commands.json", json.dumps(entries))

    def tidy(self, *files):
        command = [sys.executable, tidy.__file__, "--build", ".", *(files or ["a.cpp", "b.cpp"])]
        return subprocess.run(command, cwd=self.root, capture_output=True, text=True)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return Project(tmp_path / "project")


def test_clones_share_their_passes(project, tmp_path):
    assert "2 to check" in project.tidy().stdout
    run = Project(tmp_path / "clone").tidy()
    assert (run.returncode, run.stdout) == (0, "0 to check, 2 passed before\n")


def test_a_change_rechecks_just_what_it_could_affect(project):
    project.tidy()
    project.write("own.hpp", "int declared();\n")
    assert "1 to check" in project.tidy().stdout
    project.compile_with("-DCHANGED")
    assert "2 to check" in project.tidy().stdout
    project.write(".clang-tidy", "Checks: '-*,modernize-use-using'")
    assert "2 to check" in project.tidy().stdout


def test_a_finding_is_shown_once_and_fails_every_run(project):
    project.write("shared.hpp", FAULTY_HEADER)
    for run in [project.tidy(), project.tidy()]:
        assert run.returncode == 1
        assert run.stdout.count("modernize-use-nullptr") == 1


def test_a_header_is_checked_through_one_source(project):
    project.write("shared.hpp", FAULTY_HEADER)
    run = project.tidy("shared.hpp")
    assert run.returncode == 1
    assert "1 to check" in run.stdout


def test_a_file_that_nothing_compiles_fails(project):
    project.write("stray.hpp", "")
    run = project.tidy("stray.hpp")
    assert run.returncode == 1
    assert "stray.hpp: no CMake target compiles" in run.stdout


def test_a_missing_header_fails_with_its_name(project):
    project.write("a.cpp", '#include "absent.hpp"\n')
    run = project.tidy()
    assert run.returncode == 1
    assert "absent.hpp" in run.stderr
