"""How steps are declared, run for a flight, and turned into Dagster assets."""
