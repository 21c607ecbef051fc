// fragment: origin_file
// For `folders.origins.Origin`: what the last import of the document `d` left on it.
[d.id, d.path, d.folder, d.file_path, d.file_hash, d.path_key IS NOT NULL]

// name: known
// The documents that came from a folder, and those that stand at or came from these paths.
CALL () {
  MATCH (d:Document {space: $space, folder: $folder}) WHERE $whole RETURN d
  UNION
  UNWIND $paths AS path MATCH (d:Document {space: $space, file_path: path}) RETURN d
  UNION
  UNWIND $paths AS path MATCH (d:Document {space: $space, path: path}) RETURN d
}
WITH d ORDER BY d.change
RETURN collect(<<origin_file>>) AS origins

// name: hand_over
// A folder was moved or cloned, and its documents now come from the new place.
MATCH (d:Document {space: $space, folder: $old}) SET d.folder = $new
