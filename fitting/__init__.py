"""Makes the small weights that ship with the package, from rendered towers alone."""
