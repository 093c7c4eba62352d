"""Election models and their scoring."""
