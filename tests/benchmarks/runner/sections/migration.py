"""Slices that move between two workers, under a steady load."""

import statistics
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ..processes import BenchError, Figures
from ..report import VERDICT_HEADINGS, Report, Table, at_most, duration, number
from ..rig import Rig, Server
from ..timeline import Band, Timeline

RATE = 1000
STEP_SECONDS = 0.05
REST_SECONDS = 0.7
PRE_COPY, STOP_AND_COPY = "M, pre-copy", "M, stop-and-copy"
MOVES = {"AP": ("ap:0",), PRE_COPY: ("m:0",), STOP_AND_COPY: ("m:0", "--stop-and-copy"), "EP": ("ep:0",)}


@dataclass(frozen=True)
class Move:
    band: Band
    pause_us: float


@dataclass(frozen=True)
class Run:
    moves: list[Move]
    timeline: list[Figures]

    def medians(self, kind: str) -> tuple[float, float, float]:
        """In microseconds: the pause, the longest delay of an event that was due meanwhile, and the whole move."""
        moves = [move for move in self.moves if move.band.label == kind]
        return (
            statistics.median(move.pause_us for move in moves),
            statistics.median(self.longest_delay(move.band) for move in moves),
            statistics.median(1e6 * (move.band.end - move.band.start) for move in moves),
        )

    def longest_delay(self, band: Band) -> float:
        steps = self.timeline[int(band.start / STEP_SECONDS) : int(band.end / STEP_SECONDS) + 1]
        return float(max(step["max_us"] for step in steps))


def move(cluster: Server, kind: str, started: float) -> Move:
    name, *flags = MOVES[kind]
    source = next(piece["host"] for piece in cluster.status()["slices"] if piece["id"] == name)
    start = time.monotonic() - started
    pause_us = cluster.ask("slice", "move", name, "w2" if source == "w1" else "w1", "--wait", *flags)["pause_us"]
    return Move(Band(kind, start, time.monotonic() - started), pause_us)


def run_moves(rig: Rig, subscriptions: int, kinds: Sequence[str]) -> Run:
    seconds = 1 + sum(REST_SECONDS + 0.2 + (subscriptions / 55_000 if kind.startswith("M") else 0) for kind in kinds)
    load = ("quotes", "--subscriptions", subscriptions, "--rate", RATE, "--seconds", seconds)
    with rig.cluster("slices = {ap = 1, m = 1, ep = 1}\n", workers=2) as cluster, ThreadPoolExecutor() as pool:
        bench = pool.submit(cluster.bench, *load, "--timeline", STEP_SECONDS)
        while not (published := cluster.status()["counters"]["publications"]) and not bench.done():
            time.sleep(0.1)
        started = time.monotonic() - published / RATE
        moves = []
        for kind in kinds:
            time.sleep(REST_SECONDS)
            moves.append(move(cluster, kind, started))
        timeline = bench.result()["timeline"]
    if moves[-1].band.end > seconds:
        raise BenchError(f"the traffic ended before the moves of {subscriptions:,} subscriptions did")
    return Run(moves, timeline)


def migration(rig: Rig) -> Report:
    """the pause of a slice that moves, by its size"""
    unit = rig.scale.subscriptions
    small, middle, large = unit // 8, unit // 2, unit * 5
    rounds = [PRE_COPY, STOP_AND_COPY] * rig.scale.rounds
    runs = {
        small: run_moves(rig, small, rounds),
        middle: run_moves(rig, middle, ["AP", *rounds, "EP"]),
        large: run_moves(rig, large, [PRE_COPY] * (rig.scale.rounds - 1) + rounds[:2]),
    }
    figures = Table("Subscriptions", "Slice", "Pause", "Longest delay meanwhile", "Whole move")
    for size, run in runs.items():
        for kind in sorted({move.band.label for move in run.moves}):
            figures.add(number(size), kind, *map(duration, run.medians(kind)))

    def pause(size: int, kind: str = PRE_COPY) -> float:
        return runs[size].medians(kind)[0]

    targets = Table("Pause", "Ratio", *VERDICT_HEADINGS)
    targets.add(f"pre-copy, {number(large)} ÷ {number(small)}", *at_most(2, pause(large) / pause(small)))
    targets.add(
        f"pre-copy ÷ stop-and-copy, at {number(middle)}", *at_most(0.1, pause(middle) / pause(middle, STOP_AND_COPY))
    )
    plotted = runs[middle]
    plot = Timeline(
        "migration",
        f"Delay in milliseconds, with {number(middle)} subscriptions in one M slice",
        STEP_SECONDS,
        {
            name: [step[f"{key}_us"] / 1000 for step in plotted.timeline]
            for name, key in (("longest", "max"), ("mean",) * 2)
        },
        [move.band for move in plotted.moves],
    )
    return Report([figures, targets], [plot])
