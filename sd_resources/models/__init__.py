"""One protocol per role, one file per model, and the device and precision once."""
