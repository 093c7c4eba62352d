"""One module per publisher, each with its readers and its catalogue ``ENTRIES``."""
