"""Delay over time as SVG, on a logarithmic axis, with what happened meanwhile as labelled bands."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .plot import COLOURS, WIDTH, document, dot, line, text

HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 340, 70, 30, 96, 40


@dataclass(frozen=True)
class Band:
    label: str
    start: float
    end: float


@dataclass(frozen=True)
class Timeline:
    name: str
    title: str
    step_seconds: float
    series: dict[str, Sequence[float]]
    bands: Sequence[Band]

    def svg(self) -> str:
        return document(HEIGHT, [text(LEFT, 18, self.title, weight="bold"), *self._body()])

    def _body(self) -> Iterator[str]:
        exponents = [math.log10(value) for values in self.series.values() for value in values if value]
        lowest, highest = math.floor(min(exponents)), math.floor(max(exponents)) + 1
        seconds = self.step_seconds * max(map(len, self.series.values()))
        bottom = HEIGHT - BOTTOM

        def x_of(time: float) -> float:
            return LEFT + time / seconds * (WIDTH - LEFT - RIGHT)

        def y_of(value: float) -> float:
            return bottom - (math.log10(value) - lowest) / (highest - lowest) * (bottom - TOP)

        for number, band in enumerate(self.bands):
            left, width = x_of(band.start), max(2, x_of(band.end) - x_of(band.start))
            yield f'<rect x="{left:.0f}" y="{TOP}" width="{width:.0f}" height="{bottom - TOP}" fill="#e8e8e8"/>'
            yield text(left + width / 2, TOP - 10 - 16 * (number % 2), band.label, "middle")
        for exponent in range(lowest, highest + 1):
            yield line(LEFT, y_of(10.0**exponent), WIDTH - RIGHT, y_of(10.0**exponent))
            yield text(LEFT - 8, y_of(10.0**exponent), f"{10.0**exponent:,.{max(0, -exponent)}f}", "end")
        for second in range(0, int(seconds) + 1, 2):
            yield text(x_of(second), bottom + 16, f"{second} s", "middle")
        for number, (name, values) in enumerate(self.series.items()):
            points = " ".join(
                f"{x_of((step + 0.5) * self.step_seconds):.0f},{y_of(value):.0f}"
                for step, value in enumerate(values)
                if value
            )
            yield f'<polyline points="{points}" fill="none" stroke="{COLOURS[number]}" stroke-width="1.5"/>'
            yield dot(LEFT + 6 + 130 * number, 44, number)
            yield text(LEFT + 18 + 130 * number, 44, name)
