"""Telling which names and ids are the same person."""
