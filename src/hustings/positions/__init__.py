"""Estimators of positions: votes, gifts, follows, placements or ratings in, scores out."""
