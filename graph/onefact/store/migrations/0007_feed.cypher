// The feed of stale records, and the sign-ins that a key has opened.

CREATE INDEX stale_order IF NOT EXISTS FOR (n:Stale) ON (n.space, n.stale_change);
CREATE INDEX key_parent IF NOT EXISTS FOR (n:Key) ON (n.parent);
