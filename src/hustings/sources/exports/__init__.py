"""Roll calls that come as several files in a zip or a folder, or as R objects."""
