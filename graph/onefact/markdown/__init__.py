"""Parse and patch Markdown. No I/O."""
