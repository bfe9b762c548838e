"""Units for the tests, from a few lines of C++ each."""

import functools
import json
import pathlib
import subprocess
import tempfile

import pytest
from conftest import PATIENCE, PROGRAM, wait_for
from services import as_, service

FRAME = """
#include <streamhub/unit.hpp>
using namespace streamhub::unit;
[[maybe_unused]] static void note(Text what, Status status) {{ log(String<>(what) << " " << int64_t(status)); }}
struct Tested : Unit {{ {} }};
STREAMHUB_UNIT(Tested)
"""
READER = """
  void start(Event arguments) { subscribe(arguments.text("filter")); }
  void on_event(Event event, Subscription) {
    log(String<>("n ") << event.integer("n") << " secret " << event.integer("secret"));
  }
  void on_gap() { log("gap"); }
"""
OK, ABSENT, REFUSED, INVALID, REVOKED, BUSY, TOO_LARGE = range(0, -7, -1)


def lacks_wasmtime():
    answer = subprocess.run(
        [PROGRAM, "demo", "--trading", "--seconds", "0.001"],
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )
    return "built without" in answer.stderr


needs_wasmtime = pytest.mark.skipif(
    lacks_wasmtime(), reason="the program was built without Wasmtime; see ./dev wasmtime"
)


@functools.cache
def module_of(source):
    with tempfile.TemporaryDirectory() as folder:
        pathlib.Path(folder, "unit.cpp").write_text(source)
        subprocess.run([PROGRAM, "unit", "build", "unit.cpp"], cwd=folder, timeout=PATIENCE, check=True)
        return pathlib.Path(folder, "unit.wasm").read_bytes()


class Owner:
    """A service, or the anonymous user, with its units on a server."""

    def __init__(self, streamhub, server, service=""):
        self.streamhub, self.server, self.flags = streamhub, server, as_(service) if service else ()

    def run(self, *words, status=0):
        return self.streamhub.ask(self.server, *words, *self.flags, status=status)

    def deploy(self, name, members, /, *flags, status=0, **arguments):
        """`members` is the inside of a unit's class, or a whole module."""
        module = members if isinstance(members, bytes) else module_of(FRAME.format(members))
        path = self.streamhub.file(f"{name}.wasm", module)
        return self.run("unit", "deploy", path, "--arguments", json.dumps(arguments), *flags, status=status)

    def units(self):
        return {unit["name"]: unit for unit in map(json.loads, self.run("unit", "list", "--json").stdout.splitlines())}

    def lines(self, name, level="info"):
        lines = map(json.loads, self.run("unit", "logs", name, "--json").stdout.splitlines())
        return [line["text"] for line in lines if line["level"] == level]

    def errors(self, name):
        return "\n".join(self.lines(name, "error"))

    def await_line(self, name, text):
        wait_for(lambda: text in self.lines(name))

    def publish(self, *events, channel="default", flags=()):
        """When this returns, the units have had them."""
        self.streamhub.publish(self.server, events, "--channel", channel, *self.flags, *flags)

    def subscribe(self, text, channel="default"):
        return self.streamhub.subscribe(self.server, text, "--channel", channel, *self.flags)


def events(subscriber, count):
    subscriber.wait_until(lambda: len(subscriber.lines()) >= count)
    return [line.get("event", line) for line in subscriber.lines()]


FREE = 'units = 9\npublish = ["*"]\nsubscribe = ["*"]\n'
TO_BANK = 'send.bank = { processes = ["*"], domains = [] }\n'


def configuration(cleared='secrecy = ["gold", "silver"]', more=""):
    services = {
        "admin": "admin = true",
        "bank": "",
        "desk": TO_BANK,
        "stranger": "",
        "cleared": cleared,
        "jailed": TO_BANK + 'confined = ["gold"]',
    }
    return "slices.units = 1\n" + "".join(service(name, FREE + grants) for name, grants in services.items()) + more


def tenants(streamhub):
    """A server with those services, as a function from a name to its Owner."""
    return functools.partial(Owner, streamhub, streamhub.serve(configuration()))
