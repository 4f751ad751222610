"""Themes: a broadcaster's title, logo, sponsor, colours and font."""
