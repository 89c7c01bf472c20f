"""State-space search on any problem, with traces."""
