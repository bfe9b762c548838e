"""Dot plots as SVG. The axis is logarithmic, since figures differ by thousands, and so there are no bars."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")  # distinct to the colour-blind too
WIDTH, LEFT, RIGHT, TOP, BOTTOM, ROW_HEIGHT = 760, 200, 50, 64, 34, 34


def text(x: float, y: float, words: str, anchor: str = "start", weight: str = "normal") -> str:
    return f'<text x="{x:.0f}" y="{y + 4:.0f}" text-anchor="{anchor}" font-weight="{weight}">{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float) -> str:
    return f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" stroke="#ddd"/>'


def dot(x: float, y: float, series: int) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.0f}" r="6" fill="{COLOURS[series]}" fill-opacity="0.85"/>'


def document(height: int, elements: list[str]) -> str:
    frame = f'width="{WIDTH}" height="{height}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {frame} font-family="sans-serif" font-size="13" fill="#222">'
    return "\n".join([opening, f'<rect {frame} fill="white"/>', *elements, "</svg>\n"])


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    series: tuple[str, ...]
    rows: dict[str, tuple[float | None, ...]] = field(default_factory=dict)

    def add(self, label: str, *values: float | None) -> None:
        """One value for each series, or None where it was not measured."""
        self.rows[label] = values

    def svg(self) -> str:
        height = TOP + len(self.rows) * ROW_HEIGHT + BOTTOM
        return document(height, [*self._heading(), *self._body(height - BOTTOM)])

    def _heading(self) -> Iterator[str]:
        yield text(LEFT, 18, self.title, weight="bold")
        for series, name in enumerate(self.series):
            yield dot(LEFT + 6 + 130 * series, 44, series)
            yield text(LEFT + 18 + 130 * series, 44, name)

    def _body(self, bottom: float) -> Iterator[str]:
        exponents = [math.log10(value) for values in self.rows.values() for value in values if value]
        lowest, highest = math.floor(min(exponents)), math.floor(max(exponents)) + 1

        def x_of(value: float) -> float:
            return LEFT + (math.log10(value) - lowest) / (highest - lowest) * (WIDTH - LEFT - RIGHT)

        for exponent in range(lowest, highest + 1):
            tick = 10.0**exponent
            yield line(x_of(tick), TOP, x_of(tick), bottom)
            yield text(x_of(tick), bottom + 14, f"{tick:,.{max(0, -exponent)}f}", "middle")
        for row, (label, values) in enumerate(self.rows.items()):
            y = TOP + (row + 0.5) * ROW_HEIGHT
            yield line(LEFT, y, WIDTH - RIGHT, y)
            yield text(LEFT - 14, y, label, "end")
            yield from (dot(x_of(value), y, series) for series, value in enumerate(values) if value)
