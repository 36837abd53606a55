"""Finding and decoding photos, their camera metadata, and label readers."""
