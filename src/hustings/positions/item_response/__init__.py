"""The ordered probit item-response model, of which yea-or-nay votes are the two-level case."""
