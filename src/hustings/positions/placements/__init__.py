"""Positions from where voters and experts place candidates."""
