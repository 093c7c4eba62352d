"""Target lists: which seats to defend and which to attack."""
