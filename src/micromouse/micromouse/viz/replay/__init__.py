"""A recording as a page: `page.py` packs the numbers, and the scripts draw them."""
