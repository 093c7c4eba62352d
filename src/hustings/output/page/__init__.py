"""One self-contained web page: its parts, and how they become HTML."""
