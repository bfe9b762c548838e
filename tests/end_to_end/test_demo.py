"""streamhub demo."""

import os
import pty
import re
import signal

import pytest

SUMMARY = re.compile(r"([\d,]+) ticks in [\d.]+ s gave ([\d,]+) matches in ([\d,]+) notifications")


def totals(output):
    summary = SUMMARY.search(output)
    assert summary, output
    return [int(figure.replace(",", "")) for figure in summary.groups()]


def test_plays_the_same_whole_day_every_time(streamhub):
    first, second = (streamhub.run("demo", "--seconds", 0.5) for _ in range(2))
    assert "100,000 alerts" in first.stdout
    assert "15:30 UTC" in first.stdout
    assert "\x1b" not in first.stdout
    assert not first.stderr
    ticks, matches, notifications = totals(first.stdout)
    assert 0 < notifications < ticks < matches
    assert totals(second.stdout) == [ticks, matches, notifications]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_sums_up_when_it_is_interrupted(streamhub, how):
    demo = streamhub.start("demo", "--seconds", 3600)
    demo.wait_until(lambda: " UTC " in demo.out.read_text())
    assert demo.stop(how) == 0
    assert totals(demo.out.read_text())


def test_redraws_a_panel_on_a_terminal(streamhub):
    screen, terminal = pty.openpty()
    streamhub.start("demo", "--seconds", 3600, stdout=terminal, env=os.environ | {"TERM": "xterm"})
    os.close(terminal)
    with os.fdopen(screen, "rb", buffering=0) as reader:
        shown = b""
        while not re.search(rb"\x1b\[\d+A", shown):
            shown += reader.read(4096)
    assert b"matches" in shown
