"""What the graph stands on: types, settings, photos, models and the store."""
