"""Many separately scaled bodies on one scale (Shor and McCarty 2011)."""
