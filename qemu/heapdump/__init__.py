"""Reads, analyses and converts the heap dumps that docs/dumps.md describes."""
