"""The command line: it parses, calls the Dagster job and prints."""
