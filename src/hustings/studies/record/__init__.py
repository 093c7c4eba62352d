"""The public record of races, nominees, money and polls, joined into checked tables."""
