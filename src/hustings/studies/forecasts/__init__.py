"""Jobs that make, open and score forecasts."""
