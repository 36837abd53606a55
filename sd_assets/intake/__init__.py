"""What comes in: photos, labels and examples."""
