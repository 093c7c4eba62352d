"""Any table, in any format, as typed values."""
