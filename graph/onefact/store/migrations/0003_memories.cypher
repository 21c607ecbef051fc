// Memories, beliefs, lessons, proposals and runs.
CREATE INDEX record_statement IF NOT EXISTS FOR (n:Record) ON (n.space, n.statement);
CREATE INDEX record_time IF NOT EXISTS FOR (n:Record) ON (n.space, n.kind, n.valid_from);
CREATE INDEX record_owner IF NOT EXISTS
FOR (n:Record) ON (n.space, n.kind, n.owner, n.valid_from);
CREATE INDEX run_start IF NOT EXISTS FOR (n:Run) ON (n.space, n.owner, n.started_at);
