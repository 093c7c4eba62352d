"""Jobs that estimate positions."""
