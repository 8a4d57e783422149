"""From corpus files to Counts. `pipeline` runs the passes."""
