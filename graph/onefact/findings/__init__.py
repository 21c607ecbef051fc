"""Keeps and shows findings."""
