"""The catalogue of public files, their downloads and their caches."""
