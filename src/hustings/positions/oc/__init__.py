"""Optimal Classification (Poole 2000): the positions and cuts that make the fewest errors."""
