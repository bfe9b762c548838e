"""`streamhub serve` beside a NATS server, each under its own clients."""

import statistics
from dataclasses import dataclass

from ..peers import Nats, build_nats
from ..plot import Plot
from ..processes import Figures
from ..report import VERDICT_HEADINGS, Report, Table, at_least, at_most, cell, duration, number, ratio
from ..rig import Rig, Workload


def median(runs: list[Figures], group: str, figure: str) -> float | None:
    return statistics.median(figures[group][figure] for figures in runs) if runs else None


@dataclass(frozen=True)
class Rounds:
    ours: list[Figures]
    nats: list[Figures]

    def medians(self, group: str, figure: str) -> tuple[float | None, float | None]:
        return median(self.ours, group, figure), median(self.nats, group, figure)


def compete(rig: Rig, nats: Nats | None, *flags: object, workload: Workload | None = None) -> Rounds:
    """The two take turns, so that a busy spell of the machine falls on both."""
    flags = (*flags, "--seconds", rig.scale.seconds)
    rounds = Rounds([], [])
    for _ in range(rig.scale.rounds):
        with rig.serve() as server:
            rounds.ours.append(server.bench(*([workload.folder] if workload else []), *flags))
        if nats and workload:
            rounds.nats.append(nats.bench(rig, "--workload", workload.folder, *flags))
            workload.check("the clients of NATS", rounds.nats[-1]["checked_matches"])
        elif nats:
            rounds.nats.append(nats.bench(rig, *flags))
    return rounds


def wire(rig: Rig) -> Report:
    """throughput and delay through serve, against NATS"""
    nats = build_nats(rig)
    one = compete(rig, nats)
    twenty = compete(rig, nats, "--connections", 20)
    quotes = compete(rig, nats, "--connections", 20, workload=rig.workload("quotes"))
    paced = compete(rig, nats, "--rate", 1000)

    columns = ("StreamHub", "NATS 2.15.3", "Ratio", *VERDICT_HEADINGS)
    rates = Table("Load", "Counted", *columns)
    plot = Plot("wire", "Per second of the server's CPU", ("StreamHub", "NATS"))
    for load, rounds, counted, target in (
        ("1 to 1", one, "notifications", 2),
        ("1 to 20", twenty, "notifications", 3),
        ("`quotes`", quotes, "publications", 1.5),
    ):
        figures = rounds.medians("per_server_cpu_second", counted)
        cells = (cell(figure, number) for figure in figures)
        rates.add(load, f"{counted} per server CPU second", *cells, *at_least(target, ratio(*figures)))
        plot.add(f"{load.strip('`')}, {counted}", *figures)
    figures = quotes.medians("per_second", "publications")
    cells = (cell(figure, number) for figure in figures)
    rates.add("`quotes`", "publications per second", *cells, *at_least(5, ratio(*figures)))

    delays = Table("Delay at 1,000 a second", *columns)
    for label, percentile in (("median", "p50"), ("99th percentile", "p99")):
        figures = paced.medians("since_send_us", percentile)
        delays.add(label, *(cell(figure, duration) for figure in figures), *at_most(1, ratio(*figures)))
        delays.add(f"{label}, from when due", cell(median(paced.ours, "latency_us", percentile), duration))
    return Report([rates, delays], [plot])
