"""The real label tables and the rival methods that the ensemble's benchmarks share."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import ThreadpoolController

from pce_lpfl.metrics import clustering_accuracy

PUBLISHED = {"init": "coassociation", "refine": False, "tol": 0}
_POOLS = ThreadpoolController()


class Case(NamedTuple):
    """One label table with its classes. -1 marks a gap, and a sample without a class."""

    group: str
    name: str
    missing: float
    repeat: int
    table: np.ndarray
    truth: np.ndarray

    @property
    def n_classes(self) -> int:
        """The true number of classes."""
        return len(np.unique(self.truth[self.truth >= 0]))

    def score(self, labels: np.ndarray) -> float:
        """Give the accuracy (for dlpfc, the adjusted Rand index) on samples that a run saw."""
        scored = (self.table >= 0).any(axis=1) & (self.truth >= 0)
        measure = adjusted_rand_score if self.name == "dlpfc" else clustering_accuracy
        return measure(self.truth[scored], labels[scored])


def ensembles(data: Path, group: str, name: str = "*") -> Iterator[Case]:
    """Yield every table of the "paper" or "stress" sets."""
    paths = sorted((data / "ensembles" / group).glob(f"{name}.npz"))
    if not paths:
        raise SystemExit(f"No {name}.npz in {data / 'ensembles' / group}")
    for path in paths:
        file = np.load(path)
        for missing, tables in zip(file["ratios"], file["labels"], strict=True):
            for repeat, table in enumerate(tables):
                yield Case(group, path.stem, round(missing, 2), repeat, table, file["truth"])


def field_tables(data: Path, seeds: int) -> Iterator[Case]:
    """Yield the crowd's and the spatial table, once per seed."""
    folder = data / "tables"
    answers = pd.read_csv(folder / "crowd_dogs/answer.csv")
    dogs = answers.pivot_table("answer", "question", "worker", aggfunc="first", fill_value=-1)
    breeds = pd.read_csv(folder / "crowd_dogs/truth.csv", index_col=0)["truth"][dogs.index]
    spots = pd.read_csv(folder / "dlpfc/cluster_labels_151673.csv", index_col=0)
    layers = pd.factorize(spots.pop("ground_truth"))[0]
    for seed in range(seeds):
        yield Case("field", "crowd_dogs", np.nan, seed, dogs.to_numpy(int), breeds.to_numpy())
        yield Case("field", "dlpfc", np.nan, seed, spots.to_numpy(int), layers)


def with_cpu_seconds(function: Callable[..., np.ndarray], *args: Any) -> tuple[np.ndarray, float]:
    """Run on one thread, as suits small tables, and give the result and the processor time."""
    with _POOLS.limit(limits=1):
        start = time.process_time()
        return function(*args), time.process_time() - start


def one_hot(table: np.ndarray) -> sparse.csr_matrix:
    rows, runs = np.nonzero(table >= 0)
    columns = runs * (int(table.max()) + 1) + table[rows, runs]
    shape = len(table), columns.max() + 1
    return sparse.csr_matrix((np.ones(len(rows)), (rows, columns)), shape=shape)


def kmeans(table: np.ndarray, n_clusters: int, seed: int) -> np.ndarray:
    return KMeans(n_clusters, n_init=10, random_state=seed).fit_predict(one_hot(table))


def average_linkage(table: np.ndarray, n_clusters: int, seed: int) -> np.ndarray:
    """Cluster by the share of the runs that saw a pair and put it together. Needs n² memory."""
    Z, seen = one_hot(table).astype(np.float32).toarray(), (table >= 0).astype(np.float32)
    distances = squareform(1 - (Z @ Z.T) / np.maximum(seen @ seen.T, 1), checks=False)
    return fcluster(linkage(distances, "average"), n_clusters, "maxclust")


def stepmix(table: np.ndarray, n_clusters: int, seed: int) -> np.ndarray:
    from stepmix import StepMix

    X = np.where(table < 0, np.nan, table)
    quiet = {"verbose": 0, "progress_bar": 0}
    model = StepMix(n_clusters, measurement="categorical_nan", random_state=seed, **quiet)
    return model.fit(X).predict(X)
