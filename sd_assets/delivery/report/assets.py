"""The last step of a flight."""

from functools import partial

from sd_assets.delivery.assets import exports, run_info
from sd_assets.delivery.report.contents import flight_contents
from sd_assets.delivery.report.photo_files import picture_recipes, report_photos
from sd_assets.delivery.report.publishing import publish_report
from sd_assets.evaluation.assets import evaluation
from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.steps import flight_step
from sd_assets.intake.assets import labels, photos
from sd_assets.segmentation.assets import masks
from sd_resources.store.indexes import Index


# It follows `exports` so that a flight has one last step, which vouches for all the others.
@flight_step(group="delivery", deps=(masks, evaluation, exports), reads=report_photos.own_settings)
def report(run: FlightRun) -> Index:
    """One page per flight, report.html: a summary, a gallery with doubtful photos first, and every stage of each."""
    run.indexes[report_photos.name] = run.for_each_photo(report_photos)
    outside = [run_info(run), run.failures(report_photos), run.index(photos).notes, run.index(labels).data_version]
    inputs = [report.code_version, run.inputs_of(report), outside]
    folder, contents = run.data.exports / run.flight.name, partial(flight_contents, run)
    return publish_report(run, report_photos, picture_recipes(run.settings), folder, contents, inputs)
