"""TLSUNet and its rivals: the networks that find power lines and pylons, and their training."""
