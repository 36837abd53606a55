"""The Dagster graph, a folder per step, and the command line."""
