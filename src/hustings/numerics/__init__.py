"""Compiled arithmetic and the seams for threads and many independent jobs."""
