import json
import signal

import pytest

WORKLOADS = ["quotes", "ranges", "targeting", "boxes"]
FILES = ["subscriptions.jsonl", "publications.jsonl", "expected.txt"]


def write_workload(streamhub, name, *flags, publications=1000):
    folder = streamhub.folder / "-".join([name, *map(str, flags)]) / "nested"
    streamhub.run("workload", name, folder, "--subscriptions", 500, "--publications", publications, *flags)
    return folder


def expected_in(folder):
    return int((folder / "expected.txt").read_text())


def bench(streamhub, server, *arguments):
    return json.loads(streamhub.run("bench", *arguments, "--server", server.address).stdout)


@pytest.mark.parametrize("name", WORKLOADS)
def test_a_workload_knows_the_matches_of_its_first_thousand_publications(streamhub, name):
    folder = write_workload(streamhub, name, publications=1100)
    files = ("--subscriptions", folder / FILES[0], "--publications", folder / FILES[1])
    matches = [len(json.loads(line)) for line in streamhub.run("match", *files).stdout.splitlines()]
    assert len(matches) == 1100
    assert sum(matches[:1000]) == expected_in(folder) > 0


def test_a_subscription_has_its_filter_as_data_too(streamhub):
    def literal(value):
        return f"({', '.join(map(repr, value))})" if isinstance(value, list) else repr(value)

    keywords = {"in": "IN", "not_in": "NOT IN"}
    for line in (write_workload(streamhub, "targeting") / FILES[0]).read_text().splitlines():
        subscription = json.loads(line)
        clauses = [f"{name} {keywords.get(op, op)} {literal(value)}" for name, op, value in subscription["all"]]
        assert subscription["filter"] == " AND ".join(clauses)


def test_the_seed_decides_a_workload(streamhub):
    def contents(*flags):
        folder = write_workload(streamhub, "quotes", *flags)
        return [(folder / file).read_bytes() for file in FILES]

    assert contents() == contents("--seed", 1) != contents("--seed", 2)


def test_workload_says_what_is_wrong(streamhub):
    assert "choose from quotes" in streamhub.run("workload", "quote", streamhub.folder, status=2).stderr
    assert "cannot make" in streamhub.run("workload", "boxes", streamhub.file("taken", ""), status=1).stderr


@pytest.mark.parametrize("ordering", [(), ("--unordered",), ("--order-by", "topic")])
def test_at_full_speed_every_subscriber_gets_every_plain_event(streamhub, ordering):
    server = streamhub.serve()
    flags = ("--connections", 3, "--subscriptions", 6, "--publishers", 2, "--seconds", 0.2)
    report = bench(streamhub, server, *flags, *ordering)
    assert report["matches"] == 2 * report["notifications"] == 6 * report["publications"] > 0
    assert streamhub.status(server)["counters"]["publications"] == report["publications"]


def test_at_full_speed_subscribers_do_not_spill(streamhub):
    server = streamhub.serve("[subscribers]\nspill = 1")
    assert bench(streamhub, server, "--connections", 4, "--size", 20_000, "--seconds", 0.5)["publications"] > 0


def test_at_a_fixed_rate_a_folder_gives_its_expected_matches(streamhub):
    folder = write_workload(streamhub, "quotes")
    report = bench(streamhub, streamhub.serve(), folder, "--connections", 4, "--rate", 4000, "--seconds", 0.25)
    assert (report["subscriptions"], report["publications"], report["matches"]) == (500, 1000, expected_in(folder))
    assert list(report["latency_us"]) == ["p50", "p90", "p99", "p99.9", "max"]
    assert all(report["latency_us"][label] >= delay for label, delay in report["since_send_us"].items())


def test_publishers_share_the_rate(streamhub):
    flags = ("--subscriptions", 100, "--publishers", 4, "--rate", 400, "--seconds", 0.25)
    assert bench(streamhub, streamhub.serve(), "boxes", *flags)["publications"] == 100


def test_there_is_no_latency_where_nothing_is_delivered(streamhub):
    report = bench(streamhub, streamhub.serve(), "--subscriptions", 0, "--seconds", 0.05)
    assert (report["notifications"], report["latency_us"]["p50"]) == (0, None)


def test_bench_fails_when_the_server_dies(streamhub):
    server = streamhub.serve()
    running = streamhub.start("bench", "--server", server.address, "--seconds", 600, "--rate", 100, "--timeout", 0.1)
    running.wait_until(lambda: streamhub.status(server)["counters"]["notifications"] > 0)
    server.stop(signal.SIGKILL)
    assert running.wait() == 1
    assert running.lines() == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("quote",), "or name a folder"),
        (("--size", 15), "--size must be from 16"),
        (("quotes", "--size", 64), "excludes --size"),
        (("--connections", 0), "--connections"),
        (("--publishers", 10**9), "at most 10,000"),
    ],
)
def test_bench_refuses_bad_usage(streamhub, arguments, message):
    assert message in streamhub.run("bench", *arguments, "--server", streamhub.serve().address, status=2).stderr


def test_bench_refuses_more_subscriptions_than_a_folder_has(streamhub):
    arguments = (write_workload(streamhub, "boxes"), "--subscriptions", 501, "--server", streamhub.serve().address)
    assert "has only 500 subscriptions" in streamhub.run("bench", *arguments, status=2).stderr
