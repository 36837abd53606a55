"""Scores of the masks against labels."""
