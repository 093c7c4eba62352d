"""Jobs that judge measures of position."""
