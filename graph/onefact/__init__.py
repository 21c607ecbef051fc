"""onefact: a shared memory in which every fact has one owner."""
