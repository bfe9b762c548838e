"""Units under labels and policies."""

import contextlib
import signal
import socket
import threading
import types

import pytest
from services import token
from units import (
    ABSENT,
    INVALID,
    OK,
    READER,
    REFUSED,
    Owner,
    configuration,
    events,
    needs_wasmtime,
    tenants,
)

import streamhub as sdk

pytestmark = needs_wasmtime


@pytest.fixture
def hub(streamhub):
    return tenants(streamhub)


def test_a_hidden_part_does_not_exist_for_a_unit_or_its_filter(hub):
    for name in ("desk", "cleared"):
        hub(name).deploy("has", READER, filter="secret = 7")
        hub(name).deploy("lacks", READER, filter="secret IS NULL")
    hub("bank").publish({"n": 1, "secret": 7}, flags=("--part", "secret=gold"))
    hub("bank").publish({"n": 2}, flags=("--secrecy", "gold"))
    assert (hub("desk").lines("has"), hub("desk").lines("lacks")) == ([], ["n 1 secret 0"])
    assert (hub("cleared").lines("has"), hub("cleared").lines("lacks")) == (["n 1 secret 7"], ["n 2 secret 0"])


def test_labels_change_only_by_privilege(hub):
    tries = """
      void start(Event) {
        const Tag gold = Tag::named("gold");
        note("read", change_in_out_label(Component::secrecy, Change::add, gold));
        note("declassify", change_out_label(Component::secrecy, Change::remove, gold));
        note("drop", change_in_out_label(Component::secrecy, Change::remove, gold));
        note("delegate", Event::create().add("a", 1).attach_privilege("a", gold, rights::add).publish());
        note("child", instantiate_unit("", {.grants = {Grant{gold, rights::remove}}}).status());
        note("vouch", change_out_label(Component::integrity, Change::add, Tag::named("silver")));
      }
    """
    expected = {"desk": "R.RRRR", "jailed": ".RRRRR", "cleared": "...RR."}
    for name, outcomes in expected.items():
        hub(name).deploy("tries", tries)
        statuses = [int(line.split()[1]) for line in hub(name).lines("tries")]
        assert statuses == [REFUSED if outcome == "R" else OK for outcome in outcomes], name


def test_a_child_is_contaminated_without_knowing_and_so_are_its_logs_and_its_end(hub):
    family = """
      void start(Event arguments) {
        if (!arguments.has("is_child")) {
          instantiate_unit("", {.label = {Tag::named("gold")}, .arguments = Event::create().add("is_child", true)});
          instantiate_unit("", {.label = {Tag::make()}, .arguments = Event::create().add("is_child", true)});
          return;
        }
        Event::create("out").add("from", "child", {}).publish();
        note("declassify", change_out_label(Component::secrecy, Change::remove, Tag::named("gold")));
        note("grandchild", instantiate_unit("").status());
      }
    """
    low, high = (hub(name).subscribe("TRUE", "out") for name in ("desk", "cleared"))
    hub("cleared").deploy("family", family)
    assert hub("cleared").lines("family") == [f"declassify {REFUSED}", f"grandchild {REFUSED}"]
    assert list(hub("cleared").units()) == ["family", "family.1"]
    assert events(high, 1) == [{"from": "child"}]
    assert high.lines()[0]["sender"] == {"service": "cleared", "process": "family.1"}
    hub("bank").publish({"from": "bank"}, channel="out")
    assert events(low, 1) == [{"from": "bank"}]

    secretive = """
      void start(Event) {
        log("before");
        change_in_out_label(Component::secrecy, Change::add, Tag::make());
        log("after");
        __builtin_trap();
      }
    """
    hub("desk").deploy("secretive", secretive)
    assert (hub("desk").lines("secretive"), hub("desk").errors("secretive")) == (["before"], "")
    assert hub("desk").units()["secretive"]["state"] == "secret"


def test_a_privilege_reaches_only_those_who_can_read_its_part(hub):
    taker = """
      void start(Event) { subscribe("n = 1"); }
      void on_event(Event event, Subscription) {
        log(String<>("before ") << event.integer("secret"));
        note("raise", read_under(event.has("key") ? event.tag("key") : event.tag("name")));
        log(String<>("after ") << event.integer("secret") << " " << event.label("n", Component::secrecy, 0).number);
      }
    """
    for name in ("desk", "cleared"):
        hub(name).deploy("taker", taker)
    hub("bank").deploy(
        "giver",
        """
          void start(Event) {
            const Tag own = Tag::make();
            Event::create()
                .add("n", 1)
                .add("secret", 7, {own})
                .add("name", own.name())
                .add("key", own.name(), {Tag::named("gold")})
                .attach_privilege("key", own, rights::add | rights::remove)
                .publish();
          }
        """,
    )
    assert hub("cleared").lines("taker") == ["before 0", f"raise {OK}", f"after 7 {ABSENT}"]
    assert hub("desk").lines("taker") == ["before 0", f"raise {REFUSED}", f"after 0 {ABSENT}"]


def test_a_released_event_and_a_clone_keep_the_parts_that_the_unit_cannot_read(hub):
    hub("desk").deploy(
        "step",
        """
          void start(Event) { subscribe("step = 1"); }
          void on_event(Event event, Subscription) {
            event.add("risk", 5).add("note", 6).remove("note").release();
            event.clone({Tag::named("silver")}).add("step", 2).publish();
          }
        """,
    )
    hub("bank").deploy(
        "later",
        """
          void start(Event) { subscribe("$added.risk > 1"); }
          void on_event(Event event, Subscription) {
            log(String<>("risk ") << event.integer("risk") << " " << event.integer("risk", 1));
          }
        """,
    )
    high = hub("cleared").subscribe("TRUE")
    hub("bank").publish({"step": 1, "risk": 2, "secret": 7}, flags=("--part", "secret=gold"))
    whole = {"step": 1, "risk": 2, "secret": 7}
    seen = events(high, 3)
    seen.remove(whole)
    assert seen == [whole | {"$added": {"risk": 5}}, whole | {"step": 2}]
    assert hub("bank").lines("later") == ["risk 2 5"]


def test_a_policy_binds_a_unit_and_a_change_of_it_holds_at_once(streamhub):
    def policy(clauses, cleared='secrecy = ["gold"]'):
        return configuration(cleared, f"[channels.default]\nread = {clauses}\n")

    server = streamhub.serve(policy('[{ services = ["cleared"] }, { delay = "300ms", where = "n > 1" }]'))
    desk, cleared = Owner(streamhub, server, "desk"), Owner(streamhub, server, "cleared")
    for owner in (desk, cleared):
        owner.deploy("reader", READER, filter="TRUE")
    cleared.publish({"n": 1}, {"n": 2})
    assert cleared.lines("reader") == ["n 1 secret 0", "n 2 secret 0"]
    desk.await_line("reader", "n 2 secret 0")

    streamhub.file("streamhub.toml", policy('[{ services = ["cleared"] }]', cleared=""))
    server.child.send_signal(signal.SIGHUP)
    cleared.await_line("reader", "gap")
    cleared.publish({"n": 3, "secret": 7}, flags=("--part", "secret=gold"))
    assert cleared.lines("reader")[-1] == "n 3 secret 0"
    assert desk.units()["reader"]["events"] == 1


def test_an_event_that_a_unit_has_been_shown_opens_no_way_for_its_publishers_next(streamhub):
    server = streamhub.serve(configuration(more='[channels.ruled]\nread = [{ where = "n < 5" }]'))
    cleared = Owner(streamhub, server, "cleared")
    cleared.deploy(
        "reader",
        """
          void start(Event) { subscribe("TRUE"), subscribe("TRUE", "ruled"); }
          void on_event(Event event, Subscription) {
            log(String<>() << event.integer("n"));
            if (event.integer("n") == 3) change_in_out_label(Component::secrecy, Change::remove, Tag::named("gold"));
          }
        """,
    )
    for sender, channel, numbers in (("bank", "ruled", (1, 7)), ("jailed", "default", (2, 3, 4))):
        with sdk.Client(server.address, token=token(sender), channel=channel) as client:
            for n in numbers:
                client.publish({"n": n})
                client.flush()
    assert cleared.lines("reader") == ["1", "2", "3"]


def test_large_hidden_parts_are_neither_cloned_nor_kept_nor_released_twice(hub):
    desk, cleared = hub("desk"), hub("cleared")
    desk.deploy(
        "copier",
        """
          void start(Event) { subscribe("n = 1"); }
          void on_event(Event event, Subscription) {
            event.clone().add("n", 2).publish();
            event.keep().clone().add("n", 3).publish();
            note("first", event.add("risk", 1).release());
            note("second", event.add("risk", 2).release());
          }
        """,
    )
    copies = cleared.subscribe("n > 1")
    cleared.publish({"n": 1, "secret": "x" * 5000}, flags=("--part", "secret=gold"))
    assert events(copies, 2) == [{"n": 2}, {"n": 3}]
    assert desk.lines("copier") == [f"first {OK}", f"second {INVALID}"]


@contextlib.contextmanager
def seen_from(source, server):
    """The server, for clients that come from another address of the loopback."""

    def pump(one, other):
        with contextlib.suppress(OSError), one:
            while data := one.recv(65536):
                other.sendall(data)
            other.shutdown(socket.SHUT_WR)

    def relay():
        with contextlib.suppress(OSError):
            while True:
                near, _ = listener.accept()
                far = socket.create_connection(server.address.split(":"), source_address=(source, 0))
                for ends in ((near.dup(), far), (far.dup(), near)):
                    threading.Thread(target=pump, args=ends, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, daemon=True).start()
        yield types.SimpleNamespace(address=f"127.0.0.1:{listener.getsockname()[1]}")
        listener.shutdown(socket.SHUT_RDWR)


def test_a_units_logs_and_the_reason_for_its_end_stay_in_its_region(streamhub):
    rules = '[regions]\neu = ["127.0.0.2/32"]\n[channels.default]\nread = [{ regions = ["eu"] }]'
    server = streamhub.serve(configuration(more=rules))
    abroad = Owner(streamhub, server, "desk")
    with seen_from("127.0.0.2", server) as nearby:
        at_home = Owner(streamhub, nearby, "desk")
        at_home.deploy(
            "fragile",
            'void start(Event) { subscribe("TRUE"); } void on_event(Event, Subscription) { __builtin_trap(); }',
        )
        abroad.publish({"n": 1})
        assert "it has trapped" in at_home.errors("fragile")
        assert at_home.units()["fragile"]["reason"] == "it has trapped"
    assert "reason" not in abroad.units()["fragile"]
    assert "runs in a region" in abroad.run("unit", "logs", "fragile", status=1).stderr
