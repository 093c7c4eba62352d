"""Each chart, defined once: Polars frames in, an Altair chart out."""
