"""The sections, in the order of docs/benchmarks.md. Each one's docstring is its line in --help."""

from collections.abc import Callable

from ..report import Report
from ..rig import Rig
from .cluster import cluster
from .matchers import matchers
from .migration import migration
from .offline import churn, clustering, growth, linear, shapes
from .server import connections, grid, memory, threads
from .wire import wire

SECTIONS: dict[str, Callable[[Rig], Report]] = {
    section.__name__: section
    for section in (
        matchers,
        linear,
        shapes,
        wire,
        growth,
        memory,
        churn,
        connections,
        threads,
        grid,
        clustering,
        migration,
        cluster,
    )
}
