"""Documents, and the sections, facts and links that are parsed from their text."""
