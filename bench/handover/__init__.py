"""A cold agent takes over from a colleague who is gone. See docs/handover.md."""
