"""The Model: training it, finding its words, and asking it."""
