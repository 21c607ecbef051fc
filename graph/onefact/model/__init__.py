"""Records, refs, refusals and fingerprints. No I/O."""
