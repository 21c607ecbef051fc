// Expiry.
CREATE INDEX record_due IF NOT EXISTS FOR (n:Record) ON (n.space, n.due);
