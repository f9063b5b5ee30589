"""Measures Weir beside its peers. Run it with ./dev bench."""
