"""Capabilities: calls between units, revocation, and a unit's end."""

import pytest
from conftest import wait_for
from services import service
from units import (
    ABSENT,
    BUSY,
    FREE,
    OK,
    REFUSED,
    REVOKED,
    TO_BANK,
    TOO_LARGE,
    Owner,
    needs_wasmtime,
    tenants,
)

pytestmark = needs_wasmtime


@pytest.fixture
def hub(streamhub):
    return tenants(streamhub)


BANK = """
  Capability open, spare;
  void start(Event) {
    open = Capability::offer(1);
    open.bind("account");
    subscribe("TRUE", "bank");
  }
  void on_event(Event order, Subscription) {
    if (order.has("revoke")) open.revoke();
    if (order.has("raise")) change_in_out_label(Component::secrecy, Change::add, Tag::make());
    if (order.has("stop")) stop();
  }
  void on_call(int32_t method) {
    Parcel<int64_t> parcel;
    if (take_arguments(parcel) != Status::ok) return;
    if (parcel.data == -1)
      for (volatile int spin = 0; spin >= 0;) {
      }
    if (parcel.capabilities.size > 0) note("back", parcel.capabilities.items[0].call());
    set_result(Parcel<int64_t>{parcel.data + method, {spare = Capability::offer(100)}});
  }
"""
CUSTOMER = """
  Capability account, second;
  void start(Event) {
    account = Capability::lookup("account", "bank");
    note("lookup", account.status());
    subscribe("TRUE");
  }
  void on_event(Event order, Subscription) {
    if (!account) return;
    Parcel<int64_t> sent{order.integer("n")}, result;
    Parcel<char> small;
    if (order.has("back")) sent.capabilities = {Capability::offer(0)};
    if (order.has("small")) return note("small", account.call(sent, small));
    if (order.has("seize")) return note("seize", account.revoke());
    const Status status = (order.has("second") ? second : account).call(sent, result);
    if (status == Status::ok) second = result.capabilities.items[0];
    log(String<>() << int64_t(status) << " " << result.data);
  }
"""


def test_a_call_copies_its_bytes_and_passes_capabilities(hub):
    hub("bank").deploy("bank", BANK)
    for name in ("desk", "stranger", "jailed"):
        hub(name).deploy("customer", CUSTOMER)
    hub("desk").publish({"n": 5}, {"n": 5, "second": True}, {"small": True}, {"seize": True}, {"back": True})
    assert hub("desk").lines("customer") == [
        "lookup 0",
        "0 6",
        "0 105",
        f"small {TOO_LARGE}",
        f"seize {REFUSED}",
        "0 1",
    ]
    assert hub("bank").lines("bank") == [f"back {BUSY}"]
    assert hub("stranger").lines("customer") == [f"lookup {REFUSED}"]
    assert hub("jailed").lines("customer") == [f"lookup {ABSENT}"]


@pytest.mark.parametrize("end", ["revoke", "raise", "stop", "undeploy", "runaway"])
def test_a_capability_fails_at_once_when_it_is_revoked_or_its_unit_is_gone(hub, end):
    bank, desk = hub("bank"), hub("desk")
    bank.deploy("bank", BANK)
    desk.deploy("customer", CUSTOMER)
    desk.publish({"n": 1})
    if end == "undeploy":
        bank.run("unit", "stop", "bank")
    elif end == "runaway":
        desk.publish({"n": -1})
        assert "units.fuel" in bank.units()["bank"]["reason"]
    else:
        bank.publish({end: True}, channel="bank")
    desk.publish({"n": 2}, {"n": 2, "second": True})
    assert desk.lines("customer")[1] == "0 2"
    assert desk.lines("customer")[-2:] == [f"{REVOKED} 0", "0 102" if end == "revoke" else f"{REVOKED} 0"]
    desk.deploy("late", CUSTOMER)
    assert desk.lines("late") == [f"lookup {ABSENT}"]


def test_nested_calls_share_one_budget_of_fuel(hub):
    chain = """
      Capability next;
      int64_t level;
      void start(Event arguments) {
        level = arguments.integer("level");
        Capability::offer(0).bind(String<>("level") << level);
        next = Capability::lookup(String<>("level") << level - 1);
        if (level == 5) subscribe("TRUE");
      }
      void on_call(int32_t) {
        if (level == 0) log("work");
        for (volatile int spin = 0; level == 0 && spin < 300'000; spin = spin + 1) {
        }
        for (int call = 0; level > 0 && call < 4; ++call) next.call();
      }
      void on_event(Event, Subscription) {
        on_call(0);
        note("then", next.call());
      }
    """
    desk = hub("desk")
    for level in range(6):
        desk.deploy(f"level{level}", chain, level=level)
    desk.publish({"n": 1})
    assert desk.lines("level5") == [f"then {BUSY}"]
    assert 4 <= len(desk.lines("level0")) <= 40
    assert {unit["state"] for unit in desk.units().values()} == {"running"}


def test_a_callee_publishes_on_its_own_quota(streamhub):
    config = (
        "slices.units = 1\n"
        + service("bank", FREE + "publish_rate = 1")
        + service("desk", FREE + TO_BANK + "publish_rate = 1")
    )
    server = streamhub.serve(config)
    bank, desk = Owner(streamhub, server, "bank"), Owner(streamhub, server, "desk")
    bank.deploy(
        "loud",
        """
          void start(Event) { Capability::offer(0).bind("loud"); }
          void on_call(int32_t) {
            for (int n = 0; n < 1000; ++n) Event::create("out").add("n", n).publish();
          }
        """,
    )
    desk.deploy(
        "caller",
        """
          void start(Event) { subscribe("TRUE"); }
          void on_event(Event, Subscription) { note("call", Capability::lookup("loud", "bank").call()); }
        """,
    )
    desk.publish({"n": 1}, {"n": 2})
    assert desk.lines("caller") == [f"call {OK}", f"call {BUSY}"]


def test_a_units_end_frees_its_children_and_its_subscriptions(streamhub):
    owner = Owner(
        streamhub,
        streamhub.serve("slices.units = 1\nunits.total = 3\n" + service("desk", FREE + "subscriptions = 3")),
        "desk",
    )
    family = """
      void start(Event arguments) {
        note("subscribed", subscribe("TRUE").status());
        while (arguments.has("is_parent") && instantiate_unit("")) {
        }
      }
      void on_event(Event, Subscription) { stop(); }
    """
    for _ in range(2):
        owner.deploy("family", family, is_parent=True)
        assert owner.lines("family") == ["subscribed 0"] * 3
        assert "units.total" in owner.errors("family")
    owner.publish({"n": 1})
    wait_for(lambda: [unit["state"] for unit in owner.units().values()] == ["ended"])
