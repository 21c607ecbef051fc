"""One module for each capability. The schema takes in what a module defines under these names.

`Query`, `Mutation`, `Subscription`: Strawberry types, whose fields are merged.
`COMMANDS`: command classes, each of which becomes a mutation and a step of `changeApply`.
"""
