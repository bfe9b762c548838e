"""Deploying units, what they can do with events, and what becomes of those that misbehave."""

import pathlib
import signal

import pytest
from conftest import ROOT, wait_for
from services import service
from units import ABSENT, INVALID, Owner, events, module_of, needs_wasmtime
from web import Web

pytestmark = needs_wasmtime

UNITS = "slices.units = 1\n"
COUNTER = """
  int64_t count = 0;
  void start(Event) { subscribe("n >= 0"); }
  void on_event(Event event, Subscription) {
    Event::create("out").add("n", event.integer("n")).add("count", ++count).publish();
  }
  void on_gap() { log("gap"); }
"""


@pytest.fixture
def owner(streamhub):
    return Owner(streamhub, streamhub.serve(UNITS))


def wasm(*sections):
    return b"\0asm\1\0\0\0" + b"".join(bytes([number, len(body)]) + body for number, body in sections)


def test_the_first_example_alerts_to_a_spike(owner):
    owner.deploy("spikes", module_of((ROOT / "docs/examples/spikes/spikes.cpp").read_text()), percent=5)
    alerts = owner.subscribe("TRUE", "alerts")
    owner.publish(
        *({"symbol": "SAP", "price": price} for price in (100, 101, 110.5, 111)), {"symbol": "BMW", "price": 1}
    )
    assert events(alerts, 1) == [{"from": 101.0, "to": 110.5}]
    assert owner.units()["spikes"]["events"] == 4


def test_a_unit_gets_each_event_once_and_in_order_however_fast_they_come(streamhub):
    owner = Owner(
        streamhub,
        streamhub.serve(UNITS + 'units.window = "4KiB"\nunits.inbox = "4KiB"\nunits.fuel_rate = 9_000_000_000'),
    )
    owner.deploy("counter", COUNTER)
    out = owner.subscribe("TRUE", "out")
    owner.publish(*({"n": n} for n in range(20_000)))
    assert events(out, 20_000) == [{"n": n, "count": n + 1} for n in range(20_000)]


def test_a_unit_reads_and_writes_every_kind_of_value(owner):
    owner.deploy(
        "kinds",
        """
          void start(Event) { subscribe("TRUE"); }
          void on_event(Event in, Subscription) {
            Event::create("out")
                .add("whole", in.integer("whole"))
                .add("real", in.real("real"))
                .add("text", in.text("text"))
                .add("truth", in.read("truth"))
                .add("object", Value::json(in.text("object")))
                .add("deep", in.integer("object.a.b"))
                .add("absent", in.has("absent"))
                .add("cut", in.text<2>("text").is_whole())
                .add("gone", 1)
                .remove("gone")
                .add("twice", 1)
                .add("twice", 2)
                .publish();
          }
        """,
    )
    out = owner.subscribe("TRUE", "out")
    given = {"whole": -(2**63), "real": 0.1, "text": "Zürich", "truth": True, "object": {"a": {"b": 7}, "c": [1, "x"]}}
    owner.publish(given)
    assert events(out, 1) == [given | {"deep": 7, "absent": False, "cut": False, "twice": 2}]


def test_get_event_takes_what_waits_and_a_closed_subscription_gets_nothing_more(owner):
    owner.deploy(
        "puller",
        """
          Subscription own;
          void start(Event) {
            own = subscribe("n > 0", "loop");
            for (int n = 1; n <= 4; ++n) Event::create("loop").add("n", n).publish();
            note("empty", Event::create("loop").publish());
            for (int taken = 0; taken < 2 && get_event() == own; ++taken)
              log(String<>("pulled ") << present_event.integer("n"));
          }
          void on_event(Event event, Subscription) {
            log(String<>("given ") << event.integer("n"));
            own.close();
            note("then", get_event().status());
          }
        """,
    )
    assert owner.lines("puller") == ["empty 0", "pulled 1", "pulled 2", "given 3", f"then {ABSENT}"]


def test_a_mistake_is_refused_with_its_cause_and_the_unit_goes_on(owner):
    owner.deploy(
        "sloppy",
        r"""
          void start(Event) {
            note("filter", subscribe("price >").status());
            note("state", subscribe("EVERY 3").status());
            note("channel", Event::create("no spaces").add("a", 1).publish());
            note("text", Event::create().add("a", "\xff").publish());
            note("number", Event::create().add("a", 1.0 / 0.0).publish());
            note("tag", Tag::make().status());
            log("two\nlines \x1b[31m \xff");
          }
        """,
    )
    assert owner.lines("sloppy")[:-1] == [
        f"{what} {INVALID}" for what in ("filter", "state", "channel", "text", "number", "tag")
    ]
    for cause in ("subscribe: ", "no channel name", "UTF-8", "finite", "[services]"):
        assert cause in owner.errors("sloppy")
    printed = owner.run("unit", "logs", "sloppy").stdout
    assert len(printed.splitlines()) == 13
    assert "\x1b" not in printed
    assert owner.units()["sloppy"]["state"] == "running"


@pytest.mark.parametrize(
    ("misdeed", "reason"),
    [
        ("__builtin_trap();", "trapped"),
        ("for (volatile int spin = 0; spin >= 0;) {}", "units.fuel"),
        ('for (;;) log("spam");', "units.fuel"),
        ("*(volatile char*)0x7000'0000 = 1;", "outside its memory"),
        ("abi::log((const char*)0xFFFF'FFF0, 32);", "in log, it has passed 32 bytes"),
        ("abi::publish(77);", "77 is not the handle"),
        ('abi::publish(subscribe("TRUE").number);', "not the handle of an event that it is making"),
        ("Event made = Event::create(); made.publish(); made.publish();", "not the handle"),
        ("for (;;) Event::create();", "units.handles"),
        ("while (__builtin_wasm_memory_grow(0, 1) != size_t(-1)) {} __builtin_trap();", "units.memory"),
        ("static char big[30'000]; for (;;) Event::create().set_payload({big, sizeof big});", "units.memory"),
        (
            "struct R { static int f(volatile int* n) { volatile int m = *n + 1; return f(&m) + m; } };"
            "int n = 0; R::f(&n);",
            "stack",
        ),
    ],
)
def test_a_unit_that_misbehaves_ends_alone_and_its_owner_is_told_why(streamhub, misdeed, reason):
    owner = Owner(streamhub, streamhub.serve(UNITS + 'units.memory = "1MiB"'))
    owner.deploy(
        "bad", f'void start(Event) {{ subscribe("n = 1"); }} void on_event(Event, Subscription) {{ {misdeed} }}'
    )
    owner.deploy("counter", COUNTER)
    out = owner.subscribe("TRUE", "out")
    owner.publish({"n": 0}, {"n": 1}, {"n": 2})
    assert [event["count"] for event in events(out, 3)] == [1, 2, 3]
    bad = owner.units()["bad"]
    assert bad["state"] == "failed"
    assert reason in bad["reason"]
    assert bad["reason"] in owner.run("unit", "list").stdout


def test_a_unit_that_fails_at_its_start_fails_the_deployment(owner):
    assert (
        "has failed: it has trapped" in owner.deploy("bad", "void start(Event) { __builtin_trap(); }", status=1).stderr
    )


@pytest.mark.parametrize(
    ("module", "cause"),
    [
        (b"", "no WebAssembly module"),
        (b"\x7fELF", "no WebAssembly module"),
        (wasm((1, b"\xff\xff")), "not valid"),
        (wasm(), "must export"),
        (wasm((1, b"\1\x60\0\0"), (2, b"\1\4wasi\4exit\0\0")), "the import 'exit' of 'wasi', which no unit is granted"),
        (wasm((1, b"\1\x60\0\0"), (2, b"\1\x0bstreamhub_1\3log\0\0")), "must take 2 i32"),
        (wasm((1, b"\1\x60\0\0"), (3, b"\1\0"), (8, b"\0"), (10, b"\1\2\0\x0b")), "start function"),
        (b"\0asm" + bytes(2**20), "over the limit of 896 KiB"),
        ("static inline char big[20 << 20]; void start(Event) { log(big); }", "units.memory"),
    ],
    ids=range(9),
)
def test_a_module_that_cannot_run_is_refused_and_replaces_nothing(owner, module, cause):
    owner.deploy("counter", COUNTER)
    before = owner.units()
    assert cause in owner.deploy("counter", module, status=2).stderr
    assert owner.units() == before


def test_a_unit_over_its_rate_of_fuel_gets_a_gap_and_holds_nobody_up(streamhub):
    owner = Owner(streamhub, streamhub.serve(UNITS + 'units.fuel_rate = 5_000_000\nunits.inbox = "2KiB"'))
    owner.deploy(
        "hog",
        """
          void start(Event) { subscribe("n >= 0"); }
          void on_event(Event, Subscription) {
            for (volatile int spin = 0; spin < 100'000; spin = spin + 1) {
            }
          }
          void on_gap() { log("gap"); }
        """,
    )
    owner.publish(*({"n": n} for n in range(5000)))
    owner.await_line("hog", "gap")
    assert owner.units()["hog"]["events"] < 5000


@pytest.mark.parametrize(("inbox", "is_whole"), [("64KiB", True), ("1KiB", False)])
def test_many_matches_of_one_event_count_towards_a_units_inbox(streamhub, inbox, is_whole):
    owner = Owner(streamhub, streamhub.serve(UNITS + f'units.inbox = "{inbox}"'))
    owner.deploy(
        "greedy",
        """
          void start(Event) {
            for (int copy = 0; copy < 20; ++copy) subscribe("TRUE");
          }
          void on_gap() { log("gap"); }
        """,
    )
    owner.publish({"n": 1})
    assert (owner.units()["greedy"]["events"], owner.lines("greedy")) == ((20, []) if is_whole else (5, ["gap"]))


def test_making_instances_takes_fuel(owner):
    owner.deploy(
        "wasteful",
        """
          void start(Event) {
            __builtin_wasm_memory_grow(0, 64);
            subscribe_managed("TRUE");
          }
          void on_event(Event, Subscription) { stop(); }
        """,
    )
    owner.publish(*[{"n": 1}] * 10)
    web = Web(owner.server.http)
    wait_for(lambda: web.metrics().get('streamhub_unit_fuel_total{service="",unit="wasteful"}', 0) > 10 * 2**20)


def test_a_burst_from_its_neighbours_does_not_overflow_a_units_inbox(streamhub):
    owner = Owner(streamhub, streamhub.serve(UNITS + 'units.inbox = "64KiB"'))
    owner.deploy(
        "counter",
        """
          int64_t count = 0;
          void start(Event) { subscribe("TRUE"); }
          void on_event(Event event, Subscription) {
            if (event.has("ask")) Event::create("out").add("count", count).publish();
            ++count;
          }
        """,
    )
    burst = """
      void start(Event) { subscribe("TRUE", "go"); }
      void on_event(Event, Subscription) {
        for (int n = 0; n < 50; ++n) Event::create().add("n", n).publish();
      }
    """
    for number in range(4):
        owner.deploy(f"burst{number}", burst)
    out = owner.subscribe("TRUE", "out")
    owner.publish({"go": True}, channel="go")
    owner.publish({"ask": True})
    assert events(out, 1) == [{"count": 200}]


def test_deploying_again_replaces_a_unit_and_stopping_forgets_it(owner):
    out = owner.subscribe("TRUE", "out")
    for n in range(2):
        owner.deploy("counter", COUNTER)
        owner.publish({"n": n})
    owner.run("unit", "stop", "counter")
    owner.publish({"n": 2})
    owner.publish({"n": "last"}, channel="out")
    assert events(out, 3) == [{"n": 0, "count": 1}, {"n": 1, "count": 1}, {"n": "last"}]
    assert owner.units() == {}
    for command in ("stop", "logs"):
        assert "no unit 'counter' is deployed" in owner.run("unit", command, "counter", status=2).stderr


def test_a_deployment_outlives_a_crash_and_its_unit_is_told_of_the_gap(streamhub, owner):
    owner.deploy("counter", COUNTER)
    owner.deploy("stopped", COUNTER)
    owner.run("unit", "stop", "stopped")
    assert owner.lines("counter") == []
    owner.server.stop(signal.SIGKILL)
    owner.server = streamhub.serve(UNITS)
    out = owner.subscribe("TRUE", "out")
    owner.publish({"n": 5})
    assert events(out, 1) == [{"n": 5, "count": 1}]
    assert list(owner.units()) == ["counter"]
    assert owner.lines("counter") == ["gap"]


def test_a_deployment_still_runs_when_its_slice_is_gone(streamhub):
    server = streamhub.serve("slices.units = 2")
    Owner(streamhub, server).deploy("counter", COUNTER, "--slice", 1)
    assert server.stop() == 0
    Owner(streamhub, streamhub.serve(UNITS)).await_line("counter", "gap")


def test_a_deployment_of_the_first_format_still_runs(streamhub):
    streamhub.unpack("deployment-1.tar.gz", "data/units")
    owner = Owner(streamhub, streamhub.serve(UNITS))
    alerts = owner.subscribe("TRUE", "alerts")
    owner.publish(*({"symbol": "SAP", "price": price} for price in (100, 104, 110)))
    assert events(alerts, 1) == [{"from": 104.0, "to": 110.0}]


def test_only_a_service_with_the_grant_deploys_and_only_its_own_units_are_its_business(streamhub):
    config = (
        UNITS
        + service("desk", "units = 1")
        + service("rival", "units = 1")
        + service("guest")
        + service("root", "admin = true")
    )
    server = streamhub.serve(config)
    desk, rival, guest, root = (Owner(streamhub, server, name) for name in ("desk", "rival", "guest", "root"))
    assert "services.guest.units" in guest.deploy("one", COUNTER, status=1).stderr
    desk.deploy("one", COUNTER)
    assert "services.desk.subscribe" in desk.errors("one")
    assert "services.desk.units" in desk.deploy("two", COUNTER, status=1).stderr
    assert rival.units() == {}
    rival.run("unit", "logs", "one", status=2)
    rival.run("unit", "stop", "one", status=2)
    assert "services.rival.admin" in rival.run("unit", "stop", "one@desk", status=1).stderr
    assert root.units()["one"]["service"] == "desk"
    root.run("unit", "logs", "one@desk", status=2)
    root.run("unit", "stop", "one@desk")
    assert desk.units() == {}


def test_the_metrics_have_what_each_deployment_takes(owner):
    owner.deploy("counter", COUNTER)
    owner.publish({"n": 1}, {"n": 2})
    web, labels = Web(owner.server.http), '{service="",unit="counter"}'
    wait_for(lambda: web.metrics().get(f"streamhub_unit_events_total{labels}") == 2)
    metrics = web.metrics()
    assert metrics[f"streamhub_unit_handles{labels}"] == 1
    assert metrics[f"streamhub_unit_fuel_total{labels}"] > 0
    assert 2**16 <= metrics[f"streamhub_unit_memory_bytes{labels}"] < 2**17


def test_a_server_that_hosts_units_confines_all_its_threads(owner):
    for thread in pathlib.Path(f"/proc/{owner.server.child.pid}/task").iterdir():
        status = (thread / "status").read_text()
        assert "Seccomp:\t2" in status
        assert "NoNewPrivs:\t1" in status


def test_a_server_without_units_says_how_to_get_them(streamhub):
    assert "serve --units" in streamhub.ask(streamhub.serve(), "unit", "list", status=2).stderr


def test_code_that_does_not_compile_gets_the_compilers_words(streamhub):
    source = streamhub.file("-a unit.cpp", "int x = ;")
    failed = streamhub.run("unit", "build", source, "--output", streamhub.folder / "unit.wasm", status=2)
    assert "expected expression" in failed.stderr
    assert not (streamhub.folder / "unit.wasm").exists()


def test_a_build_spares_its_source_and_names_a_missing_compiler(streamhub):
    source = streamhub.file("unit.cpp", "// precious")
    assert "would overwrite" in streamhub.run("unit", "build", source, "--output", source, status=2).stderr
    assert pathlib.Path(source).read_text() == "// precious"
    assert "no program 'nonesuch'" in streamhub.run("unit", "build", source, "--compiler", "nonesuch", status=2).stderr


def test_a_template_takes_no_arguments_and_logs_need_a_name(owner):
    assert "takes no --arguments" in owner.deploy("counter", COUNTER, "--template", status=2, n=1).stderr
    assert "name" in owner.run("unit", "logs", "", status=2).stderr
    assert "in the log of 'counter'" in owner.run("unit", "logs", "counter.1", status=2).stderr
