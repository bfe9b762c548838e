"""Managed subscriptions and their instances."""

import pytest
from conftest import wait_for
from services import bearer
from units import (
    READER,
    Owner,
    configuration,
    events,
    needs_wasmtime,
    tenants,
)
from web import Web

pytestmark = needs_wasmtime


@pytest.fixture
def hub(streamhub):
    return tenants(streamhub)


def test_a_managed_subscription_has_one_instance_for_each_contamination_from_a_clean_copy(streamhub):
    cleared = 'delegate = ["gold", "silver"]\nsecrecy = ["gold", "silver"]'
    server = streamhub.serve("units.instances = 2\n" + configuration(cleared))
    owner, bank = Owner(streamhub, server, "cleared"), Owner(streamhub, server, "bank")
    owner.deploy(
        "sums",
        """
          int64_t sum = 0;
          void start(Event) {
            for (const char* name : (const char*[]){"gold", "silver"})
              change_in_out_label(Component::secrecy, Change::remove, Tag::named(name));
            subscribe_managed("n > 0");
            subscribe("own");
            sum = 100;
          }
          void on_event(Event event, Subscription) {
            Event::create("out").add("sum", sum += event.has("own") ? 1000 : event.integer("n")).publish();
          }
        """,
    )
    low, high = bank.subscribe("TRUE", "out"), owner.subscribe("TRUE", "out")
    bank.publish({"own": True})
    for n, tag in ((1, "gold"), (2, "silver"), (4, "gold"), (8, None), (16, "gold"), (32, "silver"), (64, None)):
        bank.publish({"n": n}, flags=("--secrecy", tag) if tag else ())
    bank.publish({"own": True})
    assert [event["sum"] for event in events(high, 9)] == [1100, 101, 102, 105, 108, 121, 134, 164, 2100]
    assert [event["sum"] for event in events(low, 4)] == [1100, 108, 164, 2100]


def test_an_instance_cannot_signal_a_secret_by_crowding_out_another(hub):
    hub("desk").deploy(
        "teller",
        """
          bool is_marked = false;
          Subscription keys;
          Tag own[20];
          void start(Event) {
            for (Tag& tag : own) tag = Tag::make();
            keys = subscribe("key IS NOT NULL");
            subscribe_managed("TRUE");
          }
          void on_event(Event event, Subscription subscription) {
            if (subscription == keys) {
              (void)event.tag("key");
            } else if (event.has("ask")) {
              log(is_marked ? "marked" : "fresh");
              is_marked = true;
            } else if (event.integer("secret") == 1) {
              for (Tag tag : own) Event::create().add("n", 1, {tag}).publish();
              Event::create("back").add("has_read", true).publish();
            }
          }
        """,
    )
    hub("bank").deploy(
        "keeper",
        """
          void start(Event) {
            subscribe("TRUE", "go");
            subscribe("TRUE", "back");
          }
          void on_event(Event event, Subscription) {
            if (event.has("has_read")) return log("read");
            const Tag once = Tag::make();
            read_under(once);
            Event::create()
                .add("key", once.name())
                .attach_privilege("key", once, rights::add)
                .add("secret", event.integer("bit"), {once})
                .publish();
          }
        """,
    )
    for bit in (0, 1, 0, 1):
        hub("bank").publish({"bit": bit}, channel="go")
        hub("bank").publish({"ask": True})
    assert hub("bank").lines("keeper") == ["read"] * 2
    assert hub("desk").lines("teller") == ["fresh"] + ["marked"] * 3


def test_many_managed_subscriptions_share_one_limit_of_instances(streamhub):
    desk = Owner(streamhub, streamhub.serve("units.total = 5\nunits.instances = 2\n" + configuration()), "desk")
    desk.deploy(
        "many",
        """
          void start(Event) {
            for (int n = 0; n < 20; ++n) subscribe_managed("TRUE");
          }
          void on_event(Event, Subscription) { log("event"); }
        """,
    )
    desk.publish({"n": 1})
    assert (desk.lines("many"), desk.errors("many")) == (["event"] * 20, "")
    desk.deploy("another", READER, filter="TRUE")


def test_a_fresh_instance_finds_nothing_of_the_one_before(streamhub):
    server = streamhub.serve("units.instances = 1\n" + configuration())
    owner = Owner(streamhub, server, "cleared")
    owner.deploy(
        "forgetful",
        """
          volatile char pages[200'000];
          void start(Event) {
            change_in_out_label(Component::secrecy, Change::remove, Tag::named("gold"));
            pages[100'000] = 1;
            subscribe_managed("TRUE");
          }
          void on_event(Event, Subscription) {
            int64_t sum = 0;
            for (int at = 0; at < 200'000; at += 1000) sum += pages[at], pages[at] = 5;
            Event::create("out").add("sum", sum).publish();
          }
        """,
    )
    out, bank = owner.subscribe("TRUE", "out"), Owner(streamhub, server, "bank")
    bank.publish({"takes": "the one lasting instance"})
    bank.publish({"n": 1}, {"n": 2}, flags=("--secrecy", "gold"))
    assert events(out, 3) == [{"sum": 1}] * 3


@pytest.mark.parametrize("relabels", [False, True])
def test_an_instance_has_the_privileges_of_when_its_event_arrived(hub, relabels):
    owner = hub("desk")
    owner.deploy(
        "fickle",
        """
          Subscription go;
          void start(Event) { go = subscribe("TRUE", "go"), subscribe_managed("secret = 7"); }
          void on_event(Event event, Subscription subscription) {
            if (subscription != go) stop();
            Tag tag = Tag::make();
            Event::create().add("secret", 7, {tag}).publish();
            if (event.integer("relabels")) change_out_label(Component::secrecy, Change::remove, tag);
            tag.close();
          }
        """,
    )
    owner.publish({"relabels": relabels}, channel="go")
    web = Web(owner.server.http)
    wait_for(
        lambda: (
            web.metrics(headers=bearer("admin")).get('streamhub_unit_events_total{service="desk",unit="fickle"}') == 2
        )
    )


def test_a_backlog_of_its_instances_does_not_starve_a_unit(streamhub):
    server = streamhub.serve(configuration(cleared="publish_rate = 5"))
    owner, bank = Owner(streamhub, server, "cleared"), Owner(streamhub, server, "bank")
    owner.deploy(
        "busy",
        """
          void start(Event) { subscribe_managed("n >= 0"), subscribe("halt"); }
          void on_event(Event event, Subscription) {
            event.has("halt") ? log("halt") : void(Event::create("out").add("n", 1).publish());
          }
        """,
    )
    bank.publish(*({"n": n} for n in range(5000)))
    bank.publish({"halt": True})
    owner.await_line("busy", "halt")


def test_secret_events_count_in_full_towards_a_managed_inbox(streamhub):
    server = streamhub.serve('units.inbox = "64KiB"\n' + configuration('publish_rate = 1\nsecrecy = ["gold"]'))
    Owner(streamhub, server, "cleared").deploy(
        "slow",
        """
          void start(Event) {
            change_in_out_label(Component::secrecy, Change::remove, Tag::named("gold"));
            subscribe_managed("TRUE");
          }
          void on_event(Event, Subscription) { Event::create("out").add("n", 1).publish(); }
        """,
    )
    Owner(streamhub, server, "bank").publish(*[{"text": "x" * 2000}] * 100, flags=("--secrecy", "gold"))
    web = Web(server.http)
    wait_for(
        lambda: (
            web.metrics(headers=bearer("admin")).get(
                'streamhub_unit_dropped_events_total{service="cleared",unit="slow"}', 0
            )
            > 50
        )
    )
