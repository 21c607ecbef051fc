"""The embedder and the reranker. Importing this package loads neither torch nor a model."""
