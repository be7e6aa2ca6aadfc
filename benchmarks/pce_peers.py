"""The ensemble beside k-means on one-hot labels, average linkage and StepMix.

Two of the peers are slow, so all methods get the same subset: the first repeat at 30% and at 70%
missing of every set, and the two field tables. Samples that no run saw are dropped first.
Time is processor time on one thread, summed over all tables.
"""

import warnings
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd
from common import data_folder, save
from pce_data import (
    PUBLISHED,
    average_linkage,
    ensembles,
    field_tables,
    kmeans,
    stepmix,
    with_cpu_seconds,
)

from pce_lpfl import PartialClusteringEnsemble


def ensemble(table: np.ndarray, n_clusters: int, seed: int, **options: object) -> np.ndarray:
    return PartialClusteringEnsemble(n_clusters, random_state=seed, **options).fit_predict(table)


METHODS = {
    "default": ensemble,
    "published": partial(ensemble, **PUBLISHED),
    "k-means": kmeans,
    "average linkage": average_linkage,
    "StepMix": stepmix,
}


def main() -> None:
    data, rows = data_folder(__doc__), []
    warnings.simplefilter("ignore")
    for case in chain(ensembles(data, "paper"), ensembles(data, "stress"), field_tables(data, 1)):
        if case.repeat or case.missing in (0.1, 0.5):
            continue
        seen = (case.table >= 0).any(axis=1)
        case = case._replace(table=case.table[seen], truth=case.truth[seen])
        for name, method in METHODS.items():
            labels, seconds = with_cpu_seconds(method, case.table, case.n_classes, 0)
            rows.append((case.group, case.name, name, case.score(labels), seconds))
    results = pd.DataFrame(rows, columns=["group", "set", "method", "score", "seconds"])
    table = results.pivot_table("score", "set", "method", sort=False)
    for group in "paper", "stress":
        table.loc[f"mean of {group} sets"] = (
            results[results["group"] == group].groupby("method")["score"].mean()
        )
    seconds = results.groupby("method")["seconds"].sum()
    table.loc["time ÷ default"] = seconds / seconds["default"]
    save("pce_peers", table.reset_index())


if __name__ == "__main__":
    main()
