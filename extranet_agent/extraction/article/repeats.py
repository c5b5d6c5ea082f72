"""Lines that a site repeats around its stories."""

MIN_STORIES = 4
"""A line counts as the site's boilerplate once this many of its distinct stories have held it."""
