"""Fixtures that run the built program as a user would."""

import json
import os
import pathlib
import signal
import subprocess
import time

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("STREAMHUB_PROGRAM", str(ROOT / "build" / "streamhub"))
PATIENCE = 120


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return result


class Process:
    """A command in the background, with its output in files."""

    def __init__(self, arguments, stem, **options):
        self.out, self.err = stem.with_suffix(".out"), stem.with_suffix(".err")
        with self.out.open("w") as out, self.err.open("w") as err:
            options = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err} | options
            self.child = subprocess.Popen([PROGRAM, *map(str, arguments)], **options)

    def lines(self):
        return [json.loads(line) for line in self.out.read_text().split("\n")[:-1]]

    def wait_until(self, condition):
        def holds():
            running = self.child.poll() is None
            held = condition()
            assert held or running, self.err.read_text()
            return held

        wait_for(holds)

    def wait(self):
        return self.child.wait(PATIENCE)

    def stop(self, how=signal.SIGTERM):
        self.child.send_signal(how)
        return self.wait()


class Streamhub:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def file(self, name, contents):
        path = self.folder / name
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    def run(self, *arguments, stdin="", status=0):
        command = [PROGRAM, *map(str, arguments)]
        result = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=PATIENCE, check=False)
        assert result.returncode == status, result.stderr
        return result

    def start(self, *arguments, **options):
        self.processes.append(Process(arguments, self.folder / f"process-{len(self.processes)}", **options))
        return self.processes[-1]

    def serve(self, config="", listen="127.0.0.1:0", **options):
        """The server's process, with its `address`."""
        ready = self.folder / f"ready-{len(self.processes)}.json"
        flags = ("--listen", listen, "--data", self.folder / "data", "--ready-file", ready)
        server = self.start("serve", *flags, "--config", self.file("streamhub.toml", config), **options)
        server.wait_until(ready.exists)
        server.address = json.loads(ready.read_text())["servers"][0]
        return server

    def subscribe(self, server, *arguments, **options):
        subscriber = self.start("sub", "--server", server.address, *arguments, **options)
        subscriber.wait_until(lambda: "ready" in subscriber.err.read_text().split("\n"))
        return subscriber

    def publish(self, server, events, *arguments):
        self.run("pub", "--server", server.address, *arguments, stdin="".join(json.dumps(e) + "\n" for e in events))

    def status(self, server):
        return json.loads(self.run("status", "--server", server.address, "--json").stdout)


@pytest.fixture
def streamhub(tmp_path):
    program = Streamhub(tmp_path)
    yield program
    for process in program.processes:
        process.stop(signal.SIGKILL)
        assert "Sanitizer" not in process.err.read_text()
