"""The speed-up of making runs on two processes and on a two-worker Dask cluster.

Subsamples: 16 runs of k-means (20 clusters, 4 starts) on 80% of 40,000 × 50 overlapping blobs.
Views: four views, each with 75% of 8,000 such samples and 400 features of its own.
Each task uses one thread, so the serial loop uses one core. Workers are started and warmed up
before the clock starts; sending the data is timed. Each table is compared with the serial one.
"""

from collections.abc import Callable
from functools import partial

import pandas as pd
from common import save, timed
from distributed import Client, LocalCluster
from joblib import parallel_config
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

from pce_lpfl.runs import subsample_runs, view_runs


def jobs(scale: float) -> dict[str, Callable[[], pd.DataFrame]]:
    X = make_blobs(int(40_000 * scale), 50, centers=20, cluster_std=12, random_state=0)[0]
    wide = pd.DataFrame(
        make_blobs(int(8000 * scale), 1600, centers=8, cluster_std=30, random_state=0)[0]
    )
    views = [wide.iloc[:, j::4].sample(frac=0.75, random_state=j) for j in range(4)]
    return {
        "subsamples": partial(subsample_runs, KMeans(20, n_init=4), X, n_runs=16, random_state=0),
        "views": partial(view_runs, views, 8, random_state=0),
    }


def measure() -> dict[str, tuple[pd.DataFrame, float]]:
    for job in jobs(0.05).values():
        job()
    return {name: timed(job) for name, job in jobs(1).items()}


if __name__ == "__main__":
    results = {"serial": measure()}
    with parallel_config(n_jobs=2):
        results["joblib, 2 processes"] = measure()
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
    )
    with cluster, Client(cluster), parallel_config(backend="dask"):
        results["Dask, 2 workers"] = measure()
    rows = [
        {
            "job": job,
            "backend": backend,
            "seconds": round(result[job][1], 1),
            "speed-up": round(seconds / result[job][1], 2),
            "same table": result[job][0].equals(table),
        }
        for job, (table, seconds) in results["serial"].items()
        for backend, result in results.items()
    ]
    save("tools_parallel", pd.DataFrame(rows))
