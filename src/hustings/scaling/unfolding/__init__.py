"""Unfolding: ideal points when both ends may vote against the middle."""
