"""Whole jobs that join sources to models. The public functions live here."""
