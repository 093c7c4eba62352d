"""Jobs on real campaign money."""
