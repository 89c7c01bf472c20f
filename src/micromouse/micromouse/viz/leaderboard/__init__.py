"""A sweep's ranking, as a picture or as a page with replays."""
