"""A search told step by step: `story` records it, and `page` and `animation` show it."""
