"""What the nodes publish for RViz."""
