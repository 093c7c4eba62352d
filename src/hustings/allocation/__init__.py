"""What a dollar is worth in each race, and plans that spend it."""
