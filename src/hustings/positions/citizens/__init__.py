"""Positions from what citizens do: give money and follow accounts."""
