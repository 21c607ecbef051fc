// Passages, and the windows that hold their vectors.
CREATE CONSTRAINT passage_uid IF NOT EXISTS FOR (n:Passage) REQUIRE n.uid IS UNIQUE;
CREATE INDEX passage_holder IF NOT EXISTS FOR (n:Passage) ON (n.space, n.holder);
CREATE INDEX passage_model IF NOT EXISTS FOR (n:Passage) ON (n.space, n.model);
CREATE INDEX passage_order IF NOT EXISTS FOR (n:Passage) ON (n.space, n.group, n.recorded_at);
CREATE INDEX passage_digest IF NOT EXISTS FOR (n:Passage) ON (n.space, n.digest);
// Terms are stemmed before they are stored, so the index only splits them.
CREATE FULLTEXT INDEX passage_words IF NOT EXISTS
FOR (n:Passage) ON EACH [n.shelf, n.terms, n.context, n.days]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}};
// With no dimension, it holds the vectors of any model.
CREATE VECTOR INDEX window_vector IF NOT EXISTS
FOR (n:Window) ON n.vector WITH [n.shelf, n.model, n.kind]
OPTIONS {indexConfig: {
  `vector.similarity_function`: 'cosine',
  `vector.quantization.type`: 'SCALAR',
  // With more, Neo4j 2026.08 rescores, and that hangs or fails when the filter matches nothing.
  `vector.default_search_expansion_factor`: 1.0
}};
