"""Figures as a reader would say them."""

import datetime as dt

import numpy as np


def brief(value: float) -> str:
    """Two significant digits, and never an exponent."""
    if 0 < abs(value) < 1e-6:
        return "almost 0"
    return np.format_float_positional(value, 2, unique=False, fractional=False, trim="-")


def chance(value: float) -> str:
    """A whole percentage that never rounds to a certainty."""
    return "<1%" if value < 0.01 else ">99%" if value > 0.99 else f"{value:.0%}"


def chance_phrase(value: float) -> str:
    """``an 87% chance``, ``a better than 99% chance``."""
    figure = chance(value).replace(">", "better than ").replace("<", "less than ")
    article = "an" if figure.startswith("8") or figure in ("11%", "18%") else "a"
    return f"{article} {figure} chance"


def money(dollars: float | None) -> str:
    """``$1.2M``, ``$350K``, or a dash for what is not known."""
    if dollars is None:
        return "–"
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "K")):
        if abs(dollars) >= size * 0.9995:
            return f"${dollars / size:.3g}{letter}"
    return f"${dollars:,.0f}"


def signed(value: float) -> str:
    """``+4.2`` or ``-0.3``; what rounds to nothing has no sign."""
    return f"{value:+.1f}" if round(value, 1) else "0.0"


def long_date(day: dt.date) -> str:
    """``5 November 2024``."""
    return f"{day.day} {day:%B %Y}"


def short_date(day: dt.date) -> str:
    """``5 Nov 2024``."""
    return f"{day.day} {day:%b %Y}"


def position(score: float) -> str:
    """A place on the scale from left to right: ``−0.40`` or ``+0.51``."""
    return f"{score:+.2f}".replace("-", "−") if round(score, 2) else "0.00"
