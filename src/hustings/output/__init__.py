"""Tables and charts as text and as files."""
