"""Folders of Markdown: import, export and restore."""
