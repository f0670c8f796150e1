"""A fit that never holds the corpus: one algorithm, mapped over parts here or on a cluster."""
