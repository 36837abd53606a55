"""`lines train` and `lines evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from sd_assets.cli.lines_options import Classes, Model, Seed, Split, dataset_options, line_request, materialize
from sd_assets.cli.options import DEFAULT_DATA, AsJson, Assignments, Data, Verbose, one_line_errors, out
from sd_assets.lines.tables import cost_table, score_table
from sd_assets.studies.tables import as_text
from sd_resources.errors import InputError

SOURCE_HELP = "A LabelMe folder, a COCO file, or a folder with images/ and masks/."


@one_line_errors()
def train(
    source: Annotated[str | None, typer.Argument(metavar="[DATASET]", help=SOURCE_HELP)] = None,
    model: Model = None,
    network: Annotated[str | None, typer.Option(metavar="NAME", help="tlsunet, unet, unet-mobilenetv3, …")] = None,
    pretrained: Annotated[bool | None, typer.Option("--pretrained", help="Start from an ImageNet encoder.")] = None,
    minutes: Annotated[float | None, typer.Option(metavar="N", help="The time budget. Default: 20.")] = None,
    epochs: Annotated[int | None, typer.Option(metavar="N", help="A budget of epochs instead.")] = None,
    paper: Annotated[bool, typer.Option("--paper", help="The paper's recipe, which needs a GPU or weeks.")] = False,
    classes: Classes = None,
    split: Split = None,
    seed: Seed = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Train a model. After an interruption, the same command goes on from the last validation."""
    from sd_assets.lines.assets import TRAIN_JOB
    from sd_assets.lines.shelf import Shelf
    from sd_assets.lines.training import refuse_wrong_training
    from sd_resources.settings.lines import PAPER_TRAINING

    budget = {"minutes": minutes or 0, "epochs": epochs or 0} if (minutes, epochs) != (None, None) else {}
    recipe = {f"training.{key}": value for key, value in ((PAPER_TRAINING if paper else {}) | budget).items()}
    options = {"model": model, "network": network, "pretrained": pretrained}
    request = line_request(data, assignments, options | recipe | dataset_options(source, classes, split, seed))
    refuse_wrong_training(Shelf(request.data), request.settings_for("").lines)
    results = materialize(request, TRAIN_JOB, verbose)
    if as_json:
        print(json.dumps(results))
        return
    made, photos = results["line_model"], results["line_dataset"]["photos"]
    out.print("Photos: " + ", ".join(f"{count} {part}" for part, count in photos.items()))
    verb = "Was trained before" if made["reused"] else "Trained"
    out.print(f"{verb}: {made['steps']} steps in {made['seconds']:.0f} s, validation IoU {made['validation_iou']:.3f}")
    out.print(f"Model: {made['path']}\nCurves: {made['curves']}")


@one_line_errors()
def evaluate(
    models: Annotated[list[str] | None, typer.Argument(metavar="[MODEL]...", help="Names or files.")] = None,
    source: Annotated[str | None, typer.Option("--dataset", metavar="PATH", help="Default: the model's own.")] = None,
    part: Annotated[Literal["test", "validation", "train", "all"], typer.Option(help="The photos to score.")] = "test",
    networks: Annotated[
        list[str] | None,
        typer.Option("--network", metavar="NAME", help="Only an untrained network's costs; `variants` is Table 5's."),
    ] = None,
    classes: Classes = None,
    split: Split = None,
    seed: Seed = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Score models against labels, with their parameters, GFLOPs and latency."""
    from sd_assets.lines.assets import EVALUATE_JOB
    from sd_assets.lines.workshop import Workshop

    if not source and (classes, split, seed) != (None, None, None):
        raise InputError("--classes, --split and --seed need the --dataset that they belong to.")
    names: list[str | None] = [*models] if models else [] if networks else [None]
    dataset = dataset_options(source, classes, split, seed)
    requests = [line_request(data, assignments, {"model": name} | dataset) for name in names]
    for request in requests:
        Workshop(request).require_model()
    untrained = _costs(networks, data, assignments) if networks else []
    ops = {"line_evaluation": {"config": {"part": part}}}
    scored = [materialize(request, EVALUATE_JOB, verbose, ops=ops)["line_evaluation"] for request in requests]
    if as_json:
        print(json.dumps({"models": scored, "networks": untrained}))
    else:
        out.print(
            "\n\n".join(map(as_text, [*([score_table(scored)] if scored else []), cost_table(scored + untrained)]))
        )


def _costs(networks: list[str], data: Path, assignments: list[str] | None) -> list[dict[str, Any]]:
    from sd_assets.cli.progress import show_progress
    from sd_assets.lines.classes import USUAL_CLASSES
    from sd_assets.lines.evaluating import cost_of
    from sd_resources.models.lines.names import VARIANTS, parse_network

    precision, costs = line_request(data, assignments, {}).settings_for("").lines.precision, []
    names = [name for each in networks for name in (VARIANTS if each == "variants" else [each])]
    for name in names:
        parse_network(name)
    with show_progress() as progress:
        for done, name in enumerate(names):
            progress("networks", done, len(names))
            costs.append(cost_of(name, len(USUAL_CLASSES), precision))
    return costs


COMMANDS = [train, evaluate]
