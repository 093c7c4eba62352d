"""Where a candidate will stand in the next Congress, from what is known before the election."""
