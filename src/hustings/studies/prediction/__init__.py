"""Jobs that predict candidates' positions and the next House."""
