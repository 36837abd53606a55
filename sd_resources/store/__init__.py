"""The Zarr cache: entries, the recipes that key them, and the indexes that pass between assets."""
