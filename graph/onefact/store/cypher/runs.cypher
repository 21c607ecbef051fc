// name: by_id
MATCH (r:Stored {uid: $space + '/' + $id}) WHERE r:Run RETURN properties(r) AS run
