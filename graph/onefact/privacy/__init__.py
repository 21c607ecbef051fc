"""The privacy gate: no secret is stored, and confidential text stays in its space."""
