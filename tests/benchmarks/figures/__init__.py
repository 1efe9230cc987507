"""Measures the tables of docs/figures.md."""
