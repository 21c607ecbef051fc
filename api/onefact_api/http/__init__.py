"""The HTTP server: routes, and the process that serves them."""
