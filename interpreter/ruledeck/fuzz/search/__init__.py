"""Coverage-guided search: `planner` and `corpus` pick what to play, and `batches` plays it."""
