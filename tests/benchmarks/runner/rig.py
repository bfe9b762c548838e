"""What the sections measure with: the built programs, the workloads and the sizes."""

import contextlib
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .processes import BenchError, Figures, cpu_seconds, run, run_for_figures, server_process

ROOT = Path(__file__).resolve().parents[3]
STREAMHUB = ROOT / "build" / "streamhub"
OFFLINE_BENCHMARKS = ROOT / "build" / "tests" / "streamhub_benchmarks"


@dataclass(frozen=True)
class Scale:
    subscriptions: int
    idle_connections: int
    seconds: float
    rounds: int
    offline_flags: tuple[str, ...] = ()


FULL = Scale(subscriptions=100_000, idle_connections=10_000, seconds=2, rounds=3)
QUICK = Scale(subscriptions=2000, idle_connections=200, seconds=0.3, rounds=1, offline_flags=("--quick",))


@dataclass(frozen=True)
class Workload:
    """A folder as `streamhub workload` writes it."""

    folder: Path

    CHECKED_PUBLICATIONS = 1000

    def check(self, who: str, matches: int) -> None:
        expected = int((self.folder / "expected.txt").read_text())
        if matches != expected:
            raise BenchError(f"{who} found {matches:,} matches in {self.folder}, where there are {expected:,}")


@dataclass(frozen=True)
class Server:
    address: str
    control_pids: tuple[int, ...] = ()

    def ask(self, *arguments: object) -> Figures:
        return run_for_figures(STREAMHUB, *arguments, "--server", self.address)

    def bench(self, *arguments: object) -> Figures:
        return self.ask("bench", *arguments)

    def status(self) -> Figures:
        return self.ask("status", "--json")

    def control_cpu_seconds(self) -> float:
        return sum(map(cpu_seconds, self.control_pids))

    def sample_during_bench(
        self, arguments: Sequence[object], sample: Callable[[], list[float]], seconds: float
    ) -> tuple[list[float], list[float]]:
        """Once publications flow, and that much later."""
        earlier = self.status()["counters"]["publications"]
        with ThreadPoolExecutor() as pool:
            bench = pool.submit(self.bench, *arguments)
            while self.status()["counters"]["publications"] == earlier and not bench.done():
                time.sleep(0.2)
            first = sample()
            time.sleep(seconds)
            last = sample()
            bench.result()
        while self.status()["subscriptions"]:
            time.sleep(0.1)
        return first, last

    def usage(self) -> Figures:
        host: Figures = self.status()["hosts"][0]
        return host


@dataclass(frozen=True)
class Rig:
    scale: Scale
    scratch: Path
    given_workloads: Path | None
    with_peers: bool
    output: Path = ROOT / "build" / "bench"

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def workload(self, name: str) -> Workload:
        folder = (self.given_workloads or self.scratch) / name
        if not self.given_workloads and not folder.exists():
            run(STREAMHUB, "workload", name, folder, "--subscriptions", self.scale.subscriptions)
        return Workload(folder)

    def serve(self, configuration: str = "") -> contextlib.AbstractContextManager[Server]:
        return self._start(configuration, "serve")

    def cluster(self, configuration: str = "", *, workers: int) -> contextlib.AbstractContextManager[Server]:
        return self._start(configuration, "cluster", "up", "--dir", self.new_folder(), "--workers", workers)

    @contextlib.contextmanager
    def _start(self, configuration: str, *command: object) -> Iterator[Server]:
        config, ready_folder = self.new_folder() / "streamhub.toml", self.new_folder()
        config.write_text(configuration)
        ports = ("--listen", "127.0.0.1:0", "--http", "127.0.0.1:0")
        files = ("--config", config, "--ready-file", ready_folder / "ready.json")
        with server_process(STREAMHUB, *command, *ports, *files, ready_folder=ready_folder) as (_, ready):
            control = (one["pid"] for one in ready.get("processes", []) if one["role"] in {"manager", "zookeeper"})
            yield Server(ready["servers"][0], tuple(control))

    def offline(self, family: str) -> dict[str, Figures]:
        """The counters of each case of one family of streamhub_benchmarks."""
        flags = (f"--benchmark_filter=^{family}/", "--benchmark_format=json", *self.scale.offline_flags)
        cases = {}
        for case in run_for_figures(OFFLINE_BENCHMARKS, *flags)["benchmarks"]:
            name = case["name"].removeprefix(f"{family}/").removesuffix("/iterations:1")
            if case.get("error_occurred"):
                raise BenchError(f"{name}: {case['error_message']}")
            cases[name] = case
        return cases
