"""Time, and what cannot be undone: reading the past, expiry, erasing."""
