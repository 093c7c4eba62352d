"""A made-up country with known truth, for the demo, tests and benchmarks."""
