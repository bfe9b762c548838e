import json

import pytest

FILTERS = '{"id": "cheap", "filter": "price < 10", "note": 1}\n{"id": 7, "filter": "symbol LIKE \'S%\'"}\n'
EVENTS = '{"symbol": "SAP", "price": 9}\n{"price": 10}\n{"symbol": "SIE"}\n'


def match(streamhub, filters, events, *flags, status=0):
    files = ("--subscriptions", streamhub.file("s.jsonl", filters), "--publications", streamhub.file("p.jsonl", events))
    return streamhub.run("match", *files, *flags, status=status)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_prints_one_array_per_event_however_the_files_were_saved(streamhub, encoding):
    filters, events = (text.replace("\n", "\r\n").encode(encoding) for text in (FILTERS, EVENTS))
    assert match(streamhub, filters, events).stdout == '["cheap",7]\n[]\n[7]\n'


def test_stats_count_the_work(streamhub):
    stats = json.loads(match(streamhub, FILTERS, EVENTS, "--stats", "--library", "linear").stdout)
    assert (stats["subscriptions"], stats["publications"], stats["matches"]) == (2, 3, 3)
    assert set(stats) >= {"load_seconds", "match_cpu_seconds"}


@pytest.mark.parametrize(
    ("filters", "events", "message"),
    [
        (FILTERS + '{"id": 7, "filter": ""}', EVENTS, "s.jsonl:3: the id '7' is used on line 2 too"),
        ('{"filter": ""}', EVENTS, 's.jsonl:1: expected an "id"'),
        ('{"id": "a", "filtre": ""}', EVENTS, 's.jsonl:1: expected a "filter"'),
        (FILTERS, EVENTS + "[]", "p.jsonl:4: expected a JSON object"),
    ],
)
def test_names_the_place_of_bad_input(streamhub, filters, events, message):
    assert message in match(streamhub, filters, events, status=2).stderr
