"""A module for each corpus format. `formats` is the table of them, and `blocks` cuts their files up."""
