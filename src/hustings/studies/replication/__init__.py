"""Each paper's tables and figures, beside the published ones."""
