"""Hosted units, from streamhub_benchmarks."""

from ..report import VERDICT_HEADINGS, Report, Table, at_least, at_most, duration, number, percent, size, times
from ..rig import Rig


def units(rig: Rig) -> Report:
    """the trading platform as isolated units, as unchecked ones, and with traders as clients"""
    # Each size has its own process, or the larger would reuse the memory that the smaller has freed.
    cases = rig.offline("units", "calls") | rig.offline("units", "few") | rig.offline("units", "many")
    calls = cases["calls"]
    rates = Table(
        "Ticks a second", "Native, unchecked", "Native, labelled", "Isolated, labelled", "Cost", *VERDICT_HEADINGS
    )
    memory = Table("Memory", "Per unit", *VERDICT_HEADINGS)
    delays = Table(
        "Tick to trade", "Traders as units", "As TCP clients", "Ratio", *VERDICT_HEADINGS, "Seen from outside"
    )
    for name in ("few", "many"):
        case = cases[f"{name}_rate"] | cases[f"{name}_delay"]
        label = f"{number(case['traders'])} traders"
        speeds = (number(case[variant]) for variant in ("unchecked", "labelled", "isolated"))
        rates.add(label, *speeds, *at_most(0.2, 1 - case["isolated"] / case["unchecked"], percent))
        memory.add(label, *at_most(256 * 1024, case["bytes_per_unit"], size))
        hosted, remote = case["units_inside_us"], case["clients_inside_us"]
        outside = f"{duration(case['units_outside_us'])} and {duration(case['clients_outside_us'])}"
        delays.add(label, duration(hosted), duration(remote), *at_most(0.25, hosted / remote), outside)

    crossing = Table("", "Between units", "Between processes", "Ratio", *VERDICT_HEADINGS)
    call, trip = calls["call_ns"], calls["round_trip_ns"]
    crossing.add("A null call", f"{number(call)} ns", duration(trip / 1000), *at_least(50, trip / call, times))
    return Report([rates, memory, delays, crossing])
