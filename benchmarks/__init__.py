"""Speed and fit beside the installed peers: ``python -m benchmarks --help``."""
