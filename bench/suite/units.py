# SPDX-License-Identifier: MIT
"""Figures in three digits. A value's name ends in its unit, before any percentile."""

from .figures import Figure

PREFIXES: dict[str, list[tuple[float, str]]] = {
    "_ns": [(1e9, "s"), (1e6, "ms"), (1e3, "us"), (1, "ns")],
    "_bytes": [(2**30, "GiB"), (2**20, "MiB"), (2**10, "KiB"), (1, "B")],
    "_per_s": [(1e9, "G"), (1e6, "M"), (1e3, "k"), (1, "")],
}


def three_digits(number: float) -> str:
    return f"{number:.3g}" if abs(number) < 999 else f"{number:.0f}"


def spell(name: str, number: float) -> str:
    quantity = name.partition(".")[0]
    if quantity.endswith("_ratio"):
        return f"{number:.1%}"
    steps = next((steps for unit, steps in PREFIXES.items() if quantity.endswith(unit)), [(1, "")])
    size, suffix = next((step for step in steps if abs(number) >= step[0]), steps[-1])
    return three_digits(number / size) + suffix


def spell_figure(name: str, figure: Figure) -> str:
    spread = f" ±{min(figure.spread, 9.99):.0%}" if len(figure.values) > 1 else ""
    return spell(name, figure.median) + spread


def more_is_better(name: str) -> bool:
    return name in ("tasks_per_s", "steady_per_s", "kept_ratio", "quiet_ratio", "goodput_ratio")


def merit(name: str, number: float) -> float:
    """Higher for the better of two figures."""
    return number if more_is_better(name) else -number
