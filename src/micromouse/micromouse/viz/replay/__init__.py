"""A recording as a page: `channels.py` packs the numbers, and the scripts draw them."""
