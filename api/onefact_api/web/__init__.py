"""The pages for people: rendered on the server, and of use without a network."""
