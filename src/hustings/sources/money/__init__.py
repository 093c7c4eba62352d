"""Campaign-finance files of any size, read into one table of transactions."""
