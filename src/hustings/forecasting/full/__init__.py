"""The ``full`` model: drifting fundamentals, the generic ballot and district polls."""
