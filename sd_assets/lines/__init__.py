"""Power lines and pylons: a data set, a trained model, its scores, and its masks of a flight."""
