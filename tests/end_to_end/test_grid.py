"""The shape of the M operator, its library and its clustering change no subscriber's results."""

import json
import random

import pytest


def workload():
    rng = random.Random(1)
    alerts = {f"s{n}": (f"S{rng.randrange(20)}", rng.randrange(100)) for n in range(600)}
    events = [{"n": n, "symbol": f"S{rng.randrange(20)}", "price": rng.randrange(100)} for n in range(2000)]
    return alerts, events


def matchers(streamhub, server, library):
    return [one for one in streamhub.status(server)["slices"] if one.get("library") == library]


@pytest.mark.parametrize(
    ("partitions", "replicas", "library", "clustering"),
    [(1, 1, "index", "hash"), (1, 4, "index", "hash"), (3, 2, "index", "esp"), (2, 3, "counting", "kmeans")],
)
def test_every_grid_delivers_the_same_and_uses_all_its_slices(streamhub, partitions, replicas, library, clustering):
    alerts, events = workload()
    expected = {}
    for event in events:
        if ids := {
            name for name, (symbol, low) in alerts.items() if event["symbol"] == symbol and event["price"] > low
        }:
            expected[event["n"]] = ids

    server = streamhub.serve(f"""
        slices = {{ m = {partitions}, m_replicas = {replicas} }}
        channels.default = {{ library = "{library}", clustering = "{clustering}" }}
    """)
    lines = [{"id": name, "filter": f"symbol = '{symbol}' AND price > {low}"} for name, (symbol, low) in alerts.items()]
    filters = streamhub.file("alerts.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
    subscriber = streamhub.subscribe(server, "--from", filters, "--count", len(expected))
    before = matchers(streamhub, server, library)
    assert len(before) == partitions * replicas

    streamhub.publish(server, events, "--order-by", "n")
    assert subscriber.wait() == 0
    assert {line["event"]["n"]: set(line["matched"]) for line in subscriber.lines()} == expected
    after = matchers(streamhub, server, library)
    assert all(new["bytes_out"] > old["bytes_out"] for old, new in zip(before, after, strict=True))
