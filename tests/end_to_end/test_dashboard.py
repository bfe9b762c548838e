"""The dashboard, in headless Chromium."""

import json
import os
import re
import signal
import subprocess

import chromium
import pytest
from conftest import PATIENCE, QUICK, Stream, placement, wait_for
from playwright.sync_api import expect
from web import Web, jsonl

MARKUP = "</code></td><img src=x onerror=alert(1) class=planted><script class=planted>alert(2)</script>&amp;"
PHONE = {"viewport": {"width": 340, "height": 700}, "has_touch": True}
ABOVE_ZERO = re.compile("[1-9]")


@pytest.fixture(scope="module")
def browser():
    with chromium.launch() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    opened = []

    def open_dashboard(address, **options):
        opened.append(chromium.Dashboard(browser, address, **options))
        return opened[-1]

    yield open_dashboard
    for dashboard in opened:
        dashboard.page.close()
    assert [fault for dashboard in opened for fault in dashboard.faults] == []


def test_an_empty_server_shows_first_steps_that_work_and_nothing_comes_from_elsewhere(streamhub, visit):
    server = streamhub.serve()
    board = visit(server.http)
    expect(board.find("#health")).to_have_text("Healthy")
    expect(board.slices_on("local")).to_have_text(list(placement(streamhub.status(server))))
    expect(board.figure("publications")).to_have_text("0")
    expect(board.find("#lagging-note")).to_contain_text("none")
    expect(board.find("#moves")).to_be_hidden()

    board.page.get_by_role("button", name="Watch it").click()
    expect(board.find("#feed-note")).to_have_text("live")
    command = board.find("#publish-command").text_content()
    subprocess.run(command, shell=True, check=True, timeout=PATIENCE, env=os.environ | {"no_proxy": "*"})
    expect(board.events()).to_have_text(['{"symbol": "SAP", "price": 91.5}'])
    assert {url.split("/")[2] for url in board.requests} == {server.http}

    _, *arguments = board.find("#load-command").text_content().split()
    streamhub.start(*arguments, "--subscriptions", 1000)
    for chart in ("publications", "notifications", "delay"):
        expect(board.figure(chart)).to_have_text(ABOVE_ZERO)
    expect(board.find("#facts")).to_contain_text(re.compile(r"Subscriptions 1,00\d"))
    expect(board.find("#welcome")).to_be_hidden()

    moment = board.find(".chart .axis span").last
    board.find(".plot").first.hover()
    expect(moment).to_have_text(re.compile(r"\d\d:\d\d:\d\d"))
    board.find("#charts").press("Escape")
    expect(moment).to_have_text("now")


def test_the_charts_turn_totals_into_rates_and_leave_a_gap_at_a_restart(streamhub, visit):
    server = streamhub.serve()

    def status(uptime, acknowledged):
        counters = {"acknowledgements": acknowledged, "acknowledgement_us": 500 * acknowledged}
        host = {"name": "local", "uptime_seconds": uptime}
        return {
            "manager": None,
            "hosts": [host],
            "dccps": [],
            "counters": counters | {"notifications": 3 * acknowledged},
        }

    samples = visit(server.http).page.evaluate(
        """async (statuses) => {
          const history = new (await import("./assets/history.js")).History();
          for (const status of statuses) history.add(status, new Date());
          return history.samples.map((one) => [one.publications, one.notifications, one.delay]);
        }""",
        [status(10, 100), status(12, 300), status(13, 300), status(1, 900), None, status(9, 950)],
    )
    gap = [None] * 3
    assert samples == [gap, [100, 300, 0.0005], [0, 0, None], gap, gap, gap]


def test_the_box_shows_what_matches_and_its_subscription_ends_with_it(streamhub, visit):
    server = streamhub.serve()
    board, web = visit(server.http), Web(server.http)
    board.watch("n > 1 AND text = 'a+b &c=%20#'", channel="news")
    web.publish(jsonl([{"n": 9, "text": "a+b &c=%20#"}]))
    web.publish(jsonl({"n": n, "text": "a+b &c=%20#"} for n in (1, 2, 2**53 + 1)), channel="news")
    expect(board.events()).to_have_text([f'{{"n": {n}, "text": "a+b &c=%20#"}}' for n in (2**53 + 1, 2)])

    board.watch("")
    wait_for(lambda: streamhub.status(server)["subscriptions"] == 1)
    web.publish(jsonl({"n": n} for n in range(5000)))
    expect(board.find("#feed-note")).to_contain_text("5,000 events")
    expect(board.events()).to_have_text([f'{{"n": {n}}}' for n in range(4999, 4949, -1)])
    board.find("#stop").click()
    wait_for(lambda: streamhub.status(server)["subscriptions"] == 0)
    expect(board.events()).to_have_count(50)


def test_a_bad_filter_is_refused_with_its_place_marked(streamhub, visit):
    board = visit(streamhub.serve().http)
    board.submit("mood = '🙂' AND price = NULL")
    expect(board.find("#refusal")).to_contain_text("IS NULL")
    expect(board.find("#refusal mark")).to_have_text("N")
    assert board.find("#refusal mark").evaluate("(mark) => mark.nextSibling.data") == "ULL"
    expect(board.find("#filter")).to_have_attribute("aria-invalid", "true")
    board.watch("price IS NULL")
    expect(board.find("#refusal")).to_be_empty()


def test_events_filters_and_names_stay_text(streamhub, visit):
    server = streamhub.serve('connections.heartbeat = "1s"')
    # Without its policy, the page has only its own care to rely on.
    board = visit(server.http, bypass_csp=True)
    board.watch(f"text = '{MARKUP}'")
    event = {"text": MARKUP, MARKUP: [{"quoted": f'"{MARKUP}\\'}], "lines": "\n\ndata: {}\n\n"}
    Web(server.http).publish(json.dumps(event))
    expect(board.events()).to_have_text([json.dumps(event)])
    expect(board.find(".planted")).to_have_count(0)

    board.submit("a = 1 '<img class=planted>'")
    expect(board.find("#refusal code")).to_have_text("a = 1 '<img class=planted>'")
    expect(board.find(".planted")).to_have_count(0)
    board.submit("", channel="<img class=planted>")
    expect(board.find("#refusal")).to_contain_text("channel")
    expect(board.find(".planted")).to_have_count(0)

    streamhub.ask(server, "sub", "--durable", MARKUP, "", status=2)
    streamhub.subscribe(server, "--durable", "javascript:alert/1", "").stop()
    streamhub.publish(server, [{}])
    expect(board.find("#lagging tbody th")).to_have_text("javascript:alert/1 away")
    expect(board.find("#lagging a")).to_have_count(0)


def with_markup(value):
    """Every text of a JSON value gets markup, which the server would refuse in most of them."""
    if isinstance(value, dict):
        return {name: with_markup(member) for name, member in value.items()}
    if isinstance(value, list):
        return list(map(with_markup, value))
    return f'{value}">{MARKUP}' if isinstance(value, str) else value


def test_an_elastic_cluster_shows_its_decisions_and_all_of_its_status_stays_text(streamhub, visit):
    start = json.dumps(["sh", "-c", 'echo "$0" >&2; exit 1', MARKUP])
    cluster = streamhub.cluster(
        'connections.heartbeat = "1s"\n'
        '[elasticity]\nenabled = true\nwindow = "1s"\ngrace = "1s"\nprovisioner = "command"\nmin_hosts = 3\n'
        f'command = {{start = {start}, stop = ["true"]}}',
        workers=2,
    )
    board = visit(cluster.http, bypass_csp=True, **PHONE)
    expect(board.find("#decisions")).to_contain_text("scale out")
    expect(board.find("#decisions")).to_contain_text(MARKUP)
    expect(board.figure("hosts")).to_have_text("2")
    streamhub.ask(cluster, "elasticity", "pause")
    expect(board.find("#decisions-note")).to_have_text("trend policy, 3 to 8 hosts paused")

    target = "w2" if placement(streamhub.status(cluster))["m:0"] == "w1" else "w1"
    streamhub.ask(cluster, "slice", "move", "m:0", target, "--wait")
    streamhub.subscribe(cluster, "--durable", "desk", "").stop()
    streamhub.publish(cluster, [{}])
    wait_for(lambda: streamhub.status(cluster)["lagging"])
    status = with_markup(streamhub.status(cluster))
    board.page.route("**/v1/status", lambda route: route.fulfill(json=status))
    for part in ("#facts", "#hosts", "#moves", "#decisions-note", "#lagging"):
        expect(board.find(part)).to_contain_text(MARKUP)
    board.find("#hosts button").first.click()
    expect(board.find("#host-details")).to_contain_text(MARKUP)
    expect(board.find(".planted")).to_have_count(0)
    assert board.overflow() == 0


def test_a_move_shows_while_it_is_under_way_and_when_it_is_done(streamhub, visit):
    cluster = streamhub.cluster('coordination.session_timeout = "60s"', workers=2)
    stream = Stream(streamhub, cluster.address, cluster.address)
    source = placement(streamhub.status(cluster))["m:0"]
    target = "w2" if source == "w1" else "w1"
    board = visit(cluster.http)
    expect(board.slices_on(source).filter(has_text="m:0")).to_be_visible()
    expect(board.find("#moves")).to_contain_text("No slice has moved yet")
    expect(board.figure("publications")).to_have_text(ABOVE_ZERO)

    os.kill(cluster.process(target)["pid"], signal.SIGSTOP)
    streamhub.ask(cluster, "slice", "move", "m:0", target)
    expect(board.find(".move")).to_contain_text(re.compile(f"m:0{source} → {target}.*creating"))
    expect(board.host(source).locator('[data-move="leaving"]')).to_have_text("m:0")
    os.kill(cluster.process(target)["pid"], signal.SIGCONT)
    expect(board.find(".move")).to_contain_text(re.compile(f"m:0{source} → {target}.*s pause"))
    expect(board.slices_on(target).filter(has_text="m:0")).to_be_visible()
    expect(board.slices_on(source).filter(has_text="m:0")).to_have_count(0)

    board.host(target).click()
    held = next(piece["subscriptions"] for piece in streamhub.status(cluster)["slices"] if piece["id"] == "m:0")
    expect(board.find("dialog tr", has_text="m:0").locator('[data-title="Filters"]')).to_have_text(str(held))
    stream.verify()


def test_a_cluster_says_what_it_has_lost(streamhub, visit):
    cluster = streamhub.cluster(QUICK, workers=2)
    board = visit(cluster.http)
    expect(board.host("w2")).to_be_visible()
    os.kill(cluster.process("w2")["pid"], signal.SIGKILL)
    expect(board.slices_on("w1")).to_have_count(len(streamhub.status(cluster)["slices"]))
    expect(board.host("w2")).to_have_count(0)
    os.kill(cluster.process("m1")["pid"], signal.SIGKILL)
    expect(board.find("#health")).to_have_text("Degraded")
    expect(board.find("#trouble")).to_contain_text("manager")
    expect(board.find("#facts")).to_contain_text("Manager none")
    expect(board.slices_on("w1").first).to_be_visible()
    expect(board.host("w1")).not_to_contain_text("0%")


def test_a_lagging_subscriber_is_listed_until_it_catches_up(streamhub, visit):
    server = streamhub.serve('connections.heartbeat = "1s"')
    board = visit(server.http)
    streamhub.subscribe(server, "--durable", "desk", "n < 10", "n < 5").stop()
    streamhub.publish(server, ({"n": n} for n in range(20)))
    row = board.find("#lagging tbody tr", has_text="desk")
    expect(row.locator('[data-title="Filters"]')).to_have_text("2")
    expect(row.locator('[data-title="Behind"]')).to_have_text(ABOVE_ZERO)
    expect(board.find("#facts")).to_contain_text("1 lagging")
    streamhub.take(server, "desk", "--count", 10)
    expect(row).to_have_count(0)


def test_the_page_outlasts_its_server_and_tells_of_the_gap(streamhub, visit):
    server = streamhub.serve()
    board = visit(server.http)
    board.watch("")
    expect(board.host("local")).to_be_visible()
    server.stop(signal.SIGKILL)
    expect(board.find("#health")).to_have_text("Unreachable")
    expect(board.find("#trouble")).to_contain_text("What you see is from")
    expect(board.find("#feed-note")).to_have_text("reconnecting · 1 gap")
    expect(board.host("local")).to_be_visible()

    streamhub.start("serve", "--listen", "127.0.0.1:0", "--http", server.http)
    expect(board.find("#health")).to_have_text("Healthy")
    expect(board.find("#trouble")).to_be_empty()
    expect(board.find("#feed-note .badge")).to_have_text("live")
    Web(server.http).publish('{"n": 1}')
    expect(board.find("#feed li")).to_contain_text(['{"n": 1}', "Gap"])


def test_under_an_unknown_name_the_page_names_the_setting(streamhub, visit):
    board = visit(streamhub.serve().http.replace("127.0.0.1", "hub.example"))
    expect(board.find("#trouble")).to_contain_text("http.hosts")


def test_the_theme_follows_the_system_until_one_is_chosen(streamhub, visit):
    board = visit(streamhub.serve().http, color_scheme="dark")

    def is_dark():
        colour = board.page.evaluate("getComputedStyle(document.documentElement).backgroundColor")
        return max(map(int, re.findall(r"\d+", colour))) < 128

    assert is_dark()
    board.page.emulate_media(color_scheme="light")
    wait_for(lambda: not is_dark())
    board.page.get_by_role("button", name="Dark theme").click()
    board.page.reload()
    assert is_dark()


def test_a_long_event_is_cut_short_and_fits_a_phone(streamhub, visit):
    server = streamhub.serve()
    board = visit(server.http, **PHONE)
    board.watch("")
    Web(server.http).publish(json.dumps({"text": "x" * 900_000}))
    expect(board.events()).to_contain_text("and 899,011 more characters")
    expect(board.find("#welcome")).to_be_visible()
    assert board.overflow() == 0


def test_a_server_with_services_asks_for_a_token(streamhub, visit):
    made = streamhub.run("token", "new")
    server = streamhub.serve(f'[services.operator]\n{made.stderr}admin = true\nsubscribe = ["default"]')
    board = visit(server.http)
    for reason, token in (("needs a token", "wrong"), ("not that of any service", made.stdout)):
        expect(board.find("#sign-in-reason")).to_contain_text(reason)
        board.find("#token").fill(token.strip())
        board.find("#token").press("Enter")
    expect(board.find("#hosts")).to_contain_text("local")
    expect(board.find("#sign-in")).to_be_hidden()
    board.watch("price > 0")
    assert not any(made.stdout.strip() in url for url in board.requests)
