"""Runs a LingoDB that has the back end, and measures it."""
