"""What leaves the product: exports, pictures and the report."""
