"""Numbers as a reader would say them."""

import datetime as dt


def chance(value: float) -> str:
    """A whole percentage that never rounds to a certainty."""
    return "<1%" if value < 0.01 else ">99%" if value > 0.99 else f"{value:.0%}"


def chance_phrase(value: float) -> str:
    """``an 87% chance``, ``a better than 99% chance``."""
    figure = chance(value).replace(">", "better than ").replace("<", "less than ")
    article = "an" if figure.startswith("8") or figure in ("11%", "18%") else "a"
    return f"{article} {figure} chance"


def margin(dem_share: float) -> str:
    """The lead in points: ``D +4.2``."""
    lead = round(200 * (dem_share - 0.5), 1)
    return f"{'D' if lead > 0 else 'R'} +{abs(lead):.1f}" if lead else "Even"


def money(dollars: float | None) -> str:
    """``$1.2M``, ``$350K``, or a dash for what is not known."""
    if dollars is None:
        return "–"
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "K")):
        if abs(dollars) >= size * 0.9995:
            return f"${dollars / size:.3g}{letter}"
    return f"${dollars:,.0f}"


def date(day: dt.date) -> str:
    """``5 November 2024``."""
    return f"{day.day} {day:%B %Y}"


def position(score: float) -> str:
    """``−0.40`` or ``+0.51``."""
    return f"{score:+.2f}".replace("-", "−")
