"""A picture of a training."""

import io

from sd_resources.models.lines.card import Round, best_round


def plot_curves(history: list[Round]) -> bytes:
    """A PNG of the losses and the validation IoU over time."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3), layout="constrained")
    loss, iou = figure.subplots(1, 2)
    minutes, best = [each.seconds / 60 for each in history], best_round(history)
    loss.plot(minutes, [each.loss for each in history], marker=".", label="training")
    loss.plot(minutes, [each.validation_loss for each in history], marker=".", label="validation")
    iou.plot(minutes, [each.iou for each in history], marker=".", color="tab:orange")
    iou.plot(best.seconds / 60, best.iou, "k*", label="kept")
    for panel, title, top in ((loss, "Loss", None), (iou, "Validation mean IoU", 1)):
        panel.set(xlabel="Minutes", ylabel=title, ylim=(0, top))
        panel.grid(alpha=0.3)
        panel.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
