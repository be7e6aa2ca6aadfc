"""Make runs from one matrix or from several views, in parallel through joblib."""

from ._subsamples import subsample_runs
from ._views import cluster_views, view_runs

__all__ = ["cluster_views", "subsample_runs", "view_runs"]
