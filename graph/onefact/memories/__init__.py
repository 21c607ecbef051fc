"""Memories, beliefs and lessons: what is learned in a run, and what it rests on."""
