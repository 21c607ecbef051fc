// Spaces, keys, documents and their parts, changes and findings.
CREATE CONSTRAINT migration_number IF NOT EXISTS FOR (n:Migration) REQUIRE n.number IS UNIQUE;
CREATE CONSTRAINT space_name IF NOT EXISTS FOR (n:Space) REQUIRE n.name IS UNIQUE;
CREATE CONSTRAINT key_hash IF NOT EXISTS FOR (n:Key) REQUIRE n.hash IS UNIQUE;
CREATE CONSTRAINT stored_uid IF NOT EXISTS FOR (n:Stored) REQUIRE n.uid IS UNIQUE;
CREATE CONSTRAINT fact_claim IF NOT EXISTS FOR (n:Fact) REQUIRE (n.space, n.claim) IS UNIQUE;
CREATE CONSTRAINT document_path IF NOT EXISTS
FOR (n:Document) REQUIRE (n.space, n.path_key) IS UNIQUE;
CREATE CONSTRAINT change_request IF NOT EXISTS
FOR (n:Change) REQUIRE (n.space, n.request_key) IS UNIQUE;
CREATE INDEX record_ref IF NOT EXISTS FOR (n:Record) ON (n.space, n.ref);
CREATE INDEX retired_return IF NOT EXISTS FOR (n:Retired) ON (n.space, n.return_key);
CREATE INDEX stale_space IF NOT EXISTS FOR (n:Stale) ON (n.space);
CREATE INDEX document_stem IF NOT EXISTS FOR (n:Document) ON (n.space, n.stem);
CREATE INDEX document_order IF NOT EXISTS FOR (n:Document) ON (n.space, n.path);
CREATE INDEX document_file IF NOT EXISTS FOR (n:Document) ON (n.space, n.file_path);
CREATE INDEX name_stem IF NOT EXISTS FOR (n:Name) ON (n.space, n.stem);
CREATE INDEX finding_kind IF NOT EXISTS FOR (n:Finding) ON (n.space, n.kind);
CREATE INDEX finding_scope IF NOT EXISTS FOR (n:Finding) ON (n.space, n.scope);
CREATE INDEX finding_waits IF NOT EXISTS FOR (n:Finding) ON (n.space, n.waits_for);
CREATE INDEX document_folder IF NOT EXISTS FOR (n:Document) ON (n.space, n.folder);
CREATE INDEX finding_change IF NOT EXISTS FOR (n:Finding) ON (n.space, n.change);
