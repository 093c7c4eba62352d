"""Files in, checked tables out: downloads, publishers' layouts and users' own files."""
