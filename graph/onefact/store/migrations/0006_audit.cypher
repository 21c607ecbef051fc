// Passages leave out bare numbers and nested keys of front matter, where old values also stay.
CREATE FULLTEXT INDEX front_matter_words IF NOT EXISTS
FOR (n:FrontMatter) ON EACH [n.space, n.text]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'standard-no-stop-words'}};
