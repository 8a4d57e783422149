"""The Counts type, its vocabularies, and merging."""
