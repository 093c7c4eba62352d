"""Races, polls, filings and forecasts."""
