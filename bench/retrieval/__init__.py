"""How well search finds what answers a question, beside simple baselines."""
