"""The job that turns a budget into a plan."""
