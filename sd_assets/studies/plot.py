"""A picture of each threshold's effect."""

import io
from typing import Any

PANEL_INCHES = 2.8


def plot_effects(result: dict[str, Any]) -> bytes:
    """A PNG with a panel per threshold: validation F1 along it, with the others at their chosen values."""
    from matplotlib.figure import Figure

    effects = result["effects"]
    figure = Figure(figsize=(PANEL_INCHES * len(effects) + 1, PANEL_INCHES + 0.4), layout="constrained")
    [panels] = figure.subplots(1, len(effects), sharey=True, squeeze=False)
    for panel, (key, effect) in zip(panels, effects.items(), strict=True):
        panel.plot(effect["values"], effect["f1"], marker=".")
        panel.axvline(result["chosen"][key], color="tab:orange", label="chosen")
        panel.axvline(result["current"][key], color="black", linestyle=":", label="current")
        panel.set_xlabel(key)
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("Validation F1" if result["objective"] == "f1" else "Validation loose F1")
    panels[0].set_ylim(bottom=0)
    panels[-1].legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
