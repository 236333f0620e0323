"""Runs many tasks over one game: in this process, on all cores, or on a Dask cluster."""

from ruledeck.workers.background import Background
from ruledeck.workers.pool import Workers
from ruledeck.workers.tasks import stopping

__all__ = ["Background", "Workers", "stopping"]
