"""A folder of daily forecasts, and the static site that is written from it."""
