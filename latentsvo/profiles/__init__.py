"""A verb's senses, the sentences behind a triple, and two corpora compared."""
