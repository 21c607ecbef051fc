// The index, always-loaded documents, runs that were never closed, and confidential spaces.

CREATE INDEX document_listed IF NOT EXISTS FOR (n:Document) ON (n.space, n.listed_in);
CREATE INDEX document_loaded IF NOT EXISTS FOR (n:Document) ON (n.space, n.load_for);
CREATE INDEX run_unclosed IF NOT EXISTS FOR (n:Run) ON (n.space, n.unclosed_by);
CREATE INDEX space_confidential IF NOT EXISTS FOR (n:Space) ON (n.confidential);
