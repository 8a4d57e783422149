"""Vector files: word2vec, GloVe and DISSECT's."""
