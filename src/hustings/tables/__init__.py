"""The checked types that every layer passes around."""
