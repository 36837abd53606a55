"""Two costs that the tests have no use for, and that would double their time."""

import gc

import sqlalchemy


@sqlalchemy.event.listens_for(sqlalchemy.Engine, "connect")
def skip_flushing(connection, record):
    """Dagster waits for the disk after each event. Only a power cut would show that it did not."""
    connection.execute("PRAGMA synchronous = OFF")


def freeze_heap():
    """Releasing a model collects garbage, which would walk through all that torch and Dagster have imported."""
    gc.collect()
    gc.freeze()
