"""Users' files of gifts, follows and placements, long or wide."""
