"""A forecast, its plans and its record, composed as one page."""
