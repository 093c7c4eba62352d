"""The scale of experts' ratings of races."""

TOSS_UP, TILT, LEAN, LIKELY, SAFE = range(5)
"""A rating's strength. A ``step`` is that, positive for Democrats."""
