"""Runs, and the routine around them: briefing, journal, worklist, closing."""
