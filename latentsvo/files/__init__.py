"""Files in and out: opening and writing them, stored folders, users' tables, and printed tables."""
