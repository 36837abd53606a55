"""report.html: what an inspector opens first."""
