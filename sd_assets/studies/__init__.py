"""The ablation and the threshold search."""
