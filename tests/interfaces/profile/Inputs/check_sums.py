"""Checks what holds of any profile's ticks, however long the program took."""

import json
import sys

with open(sys.argv[1]) as file:
    profile = json.load(file)
sites = profile["sites"]
assert sum(site["own_ticks"] for site in sites) == profile["ticks"]
assert all(site["own_ticks"] <= site["total_ticks"] <= profile["ticks"] for site in sites)
assert next(site for site in sites if site["name"] == "main")["total_ticks"] == profile["ticks"]
