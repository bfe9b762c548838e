"""What a publication costs a cluster, and what follows from that for larger ones."""

import statistics
from dataclasses import dataclass

from ..report import VERDICT_HEADINGS, Report, Table, at_most, duration, number, size
from ..rig import Rig, Server

WORKERS = (1, 2, 4, 8)
MODELLED_HOSTS = (8, 32, 128)
CORES_PER_HOST = 8


@dataclass(frozen=True)
class Cost:
    """Per publication: CPU in microseconds, and bytes to and from other hosts."""

    workers: float
    dccp: float
    manager: float
    worker_bytes: float

    @property
    def total(self) -> float:
        return self.workers + self.dccp + self.manager


def spent(server: Server) -> list[float]:
    status = server.status()
    return [
        1e6 * sum(host["cpu_seconds"] for host in status["hosts"]),
        1e6 * sum(host["cpu_seconds"] for host in status["dccps"]),
        1e6 * server.control_cpu_seconds(),
        sum(host["network_bytes"] for host in status["hosts"]),
        status["counters"]["publications"],
    ]


def measure(rig: Rig, server: Server, *flags: object) -> Cost:
    """From within a run, so that subscribing and unsubscribing are left out."""
    load = (rig.workload("quotes").folder, "--connections", 20, "--seconds", rig.scale.seconds + 1, *flags)
    before, after = server.sample_during_bench(load, lambda: spent(server), rig.scale.seconds)
    *costs, publications = (late - early for early, late in zip(before, after, strict=True))
    return Cost(*(cost / publications for cost in costs))


def cluster(rig: Rig) -> Report:
    """the CPU of each role, against serve, and a model of larger clusters"""
    alone, together = [], []
    with rig.serve() as server, rig.cluster(workers=2) as pair:
        for _ in range(rig.scale.rounds):
            alone.append(measure(rig, server).total)
            together.append(measure(rig, pair).total)
    totals = statistics.median(alone), statistics.median(together)
    overhead = Table("CPU per publication", "`serve`", "Two workers and a DCCP", "Ratio", *VERDICT_HEADINGS)
    overhead.add("`quotes`", *map(duration, totals), *at_most(2.5, totals[1] / totals[0]))

    roles = Table("Workers", "All workers", "DCCP", "Manager and ZooKeeper", "Workers' traffic")
    costs = []
    for count in WORKERS:
        with rig.cluster(f"slices = {{ap = {count}, m = {count}, ep = {count}}}\n", workers=count) as server:
            costs.append(cost := measure(rig, server, "--unordered"))
        roles.add(str(count), *map(duration, (cost.workers, cost.dccp, cost.manager)), size(cost.worker_bytes))

    per_partition, fixed = statistics.linear_regression(WORKERS, [cost.workers for cost in costs])
    model = Table("Hosts", "A partition on each", "8 partitions, and replicas", "DCCPs for that", "Traffic per host")
    for hosts in MODELLED_HOSTS:
        partitioned, replicated = (1e6 * hosts * CORES_PER_HOST / (fixed + per_partition * n) for n in (hosts, 8))
        dccps, traffic = replicated * costs[-1].dccp / 1e6, replicated * costs[-1].worker_bytes / hosts
        model.add(
            str(hosts), number(partitioned), number(replicated), number(dccps), f"{number(traffic * 8e-9)} Gbit/s"
        )
    return Report([overhead, roles, model])
