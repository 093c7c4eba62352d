"""The NOMINATE family: Gaussian utility for the yea and nay outcomes of each vote."""
