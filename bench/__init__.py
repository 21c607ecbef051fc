"""Measurements. Each prints a table of docs/figures.md."""
