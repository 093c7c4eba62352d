"""Scores judged against roll calls."""
