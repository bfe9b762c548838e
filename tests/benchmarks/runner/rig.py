"""What the sections measure with: the built programs, the workloads and the sizes."""

import contextlib
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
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
    soak_seconds: float
    offline_flags: tuple[str, ...] = ()


FULL = Scale(subscriptions=100_000, idle_connections=10_000, seconds=2, rounds=3, soak_seconds=600)
QUICK = Scale(
    subscriptions=2000, idle_connections=200, seconds=0.3, rounds=1, soak_seconds=8, offline_flags=("--quick",)
)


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
    """`serve` or a cluster. Its clients run `program`, and go to the first of the addresses."""

    program: Path
    addresses: tuple[str, ...]
    folder: Path  # for its data, and a cluster's logs
    pids: dict[str, int]
    control_pids: tuple[int, ...]

    @property
    def address(self) -> str:
        return self.addresses[0]

    def through(self, dccp: int) -> "Server":
        """For clients of another DCCP, counted round and round."""
        return replace(self, addresses=(self.addresses[dccp % len(self.addresses)],))

    def command(self, *arguments: object) -> list[str]:
        return [str(word) for word in (self.program, *arguments, "--server", self.address)]

    def ask(self, *arguments: object) -> Figures:
        return run_for_figures(*self.command(*arguments))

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
    program: Path
    baseline: Path | None
    day: tuple[Path, ...]  # files of Xetra bars
    output: Path = ROOT / "build" / "bench"

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def workload(self, name: str) -> Workload:
        folder = (self.given_workloads or self.scratch) / name
        if not self.given_workloads and not folder.exists():
            run(self.program, "workload", name, folder, "--subscriptions", self.scale.subscriptions)
        return Workload(folder)

    def serve(self, configuration: str = "", *, with_data: bool = False) -> contextlib.AbstractContextManager[Server]:
        folder = self.new_folder()
        return self._start(configuration, folder, "serve", *(("--data", folder) if with_data else ()))

    def cluster(
        self, configuration: str = "", *, workers: int, dccps: int = 1
    ) -> contextlib.AbstractContextManager[Server]:
        folder = self.new_folder()
        sizes = ("--workers", workers, "--dccps", dccps)
        return self._start(configuration, folder, "cluster", "up", "--dir", folder, *sizes)

    @contextlib.contextmanager
    def _start(self, configuration: str, folder: Path, *command: object) -> Iterator[Server]:
        config, ready_folder = self.new_folder() / "streamhub.toml", self.new_folder()
        config.write_text(configuration)
        ports = ("--listen", "127.0.0.1:0", "--http", "127.0.0.1:0")
        files = ("--config", config, "--ready-file", ready_folder / "ready.json")
        with server_process(self.program, *command, *ports, *files, ready_folder=ready_folder) as (pid, ready):
            processes = ready.get("processes", [])
            pids = {one["name"]: one["pid"] for one in processes} or {"serve": pid}
            control = (one["pid"] for one in processes if one["role"] in {"manager", "zookeeper"})
            yield Server(self.program, tuple(ready["servers"]), folder, pids, tuple(control))

    def offline(self, family: str, only: str = "") -> dict[str, Figures]:
        """The counters of each case of one family of streamhub_benchmarks, or of those that begin with `only`."""
        flags = (f"--benchmark_filter=^{family}/{only}", "--benchmark_format=json", *self.scale.offline_flags)
        cases = {}
        for case in run_for_figures(OFFLINE_BENCHMARKS, *flags)["benchmarks"]:
            name = case["name"].removeprefix(f"{family}/").removesuffix("/iterations:1")
            if case.get("error_occurred"):
                raise BenchError(f"{name}: {case['error_message']}")
            cases[name] = case
        return cases
