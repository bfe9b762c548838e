import json

RISE = "price > 1.02 * AVG(price, 2 PER symbol)"
SAMPLE = "symbol = 'SAP' EVERY 4"
PRICES = [("SAP", 100), ("BMW", 50), ("SAP", 100), ("BMW", 50), ("SAP", 101), ("BMW", 52), ("SAP", 101)]
TICKS = [{"symbol": symbol, "price": price} for symbol, price in PRICES]


def test_state_spans_publishers_and_keeps_to_the_configured_limits(streamhub):
    server = streamhub.serve("[state]\nwindow = 2\n")
    subscriber = streamhub.subscribe(server, "--count", 2, RISE, SAMPLE)
    streamhub.publish(server, TICKS[:3])
    streamhub.publish(server, TICKS[3:])
    assert subscriber.wait() == 0
    assert subscriber.lines() == [{"matched": ["1"], "event": TICKS[5]}, {"matched": ["2"], "event": TICKS[6]}]

    refusal = streamhub.run("sub", "--server", server.address, "price > AVG(price, 3)", status=2)
    assert "state.window" in refusal.stderr


def test_match_keeps_state_too(streamhub):
    filters = "".join(json.dumps({"id": name, "filter": text}) + "\n" for name, text in (("a", RISE), ("b", SAMPLE)))
    flags = ("--subscriptions", streamhub.file("alerts.jsonl", filters), "--publications", "-")
    result = streamhub.run("match", *flags, stdin="".join(json.dumps(tick) + "\n" for tick in TICKS))
    assert [json.loads(line) for line in result.stdout.splitlines()] == [[], [], [], [], [], ["a"], ["b"]]
