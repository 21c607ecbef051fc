"""What the search for left-behind statements, copies and conflicts finds."""
