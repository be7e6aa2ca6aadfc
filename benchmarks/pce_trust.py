"""Whether the ensemble's confidence, fill, agreement and count can be trusted.

Calibration: planted tables of 4 runs with half the labels replaced, ten equal-width bins, five
seeds. Fill: a further 15% of the labels of each 30%-missing table are hidden. Count: planted tables
of 5,000 × 20 with every count from 2 to 30; in the harder case runs have 50% gaps, and each splits
a random share of its clusters in two at random.
"""

import warnings
from itertools import chain, product
from pathlib import Path

import numpy as np
import pandas as pd
from common import data_folder, save
from pce_data import ensembles, field_tables
from scipy.optimize import linear_sum_assignment

from pce_lpfl import PartialClusteringEnsemble
from pce_lpfl.datasets import make_label_table


def judged(table: np.ndarray, truth: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Give each scored sample's confidence, and whether its label is right."""
    classes = len(np.unique(truth[truth >= 0]))
    fit = PartialClusteringEnsemble(classes, random_state=seed).fit(table)
    scored = (fit.labels_ >= 0) & (truth >= 0)
    counts = pd.crosstab(fit.labels_[scored], truth[scored])
    clusters, matches = linear_sum_assignment(-counts)
    meaning = dict(zip(counts.index[clusters], counts.columns[matches], strict=True))
    return fit.confidence_[scored], pd.Series(fit.labels_[scored]).map(meaning).values == truth[
        scored
    ]


def calibration() -> pd.DataFrame:
    kinds = {"4 runs": (1, 0), "3 exact copies of each": (3, 0), "3 copies, 5% changed": (3, 0.05)}
    rows = []
    for n, kind, seed in product([500, 2000, 20_000], kinds, range(5)):
        X, truth = make_label_table(n, 4, noise=0.5, random_state=seed)
        X, rng = np.repeat(X, kinds[kind][0], axis=1), np.random.default_rng([seed, 1])
        changed = (X >= 0) & (rng.random(X.shape) < kinds[kind][1])
        X = np.where(changed, (X + rng.integers(1, 10, X.shape)) % 10, X)
        confidence, right = judged(X, truth, seed)
        excess = np.bincount(np.minimum(confidence * 10, 9).astype(int), confidence - right)
        rows.append((n, kind, np.abs(excess).sum() / len(right)))
    results = pd.DataFrame(rows, columns=["samples", "kind", "error"])
    return results.pivot_table("error", "samples", "kind", sort=False).reset_index()


def errors_by_confidence(data: Path) -> pd.DataFrame:
    """Give the error rate in each tenth of the samples, least confident first."""
    rows = []
    for case in chain(ensembles(data, "paper"), ensembles(data, "stress"), field_tables(data, 1)):
        if case.repeat < 3:
            confidence, right = judged(case.table, case.truth, case.repeat)
            tenths = np.array_split(np.argsort(confidence, kind="stable"), 10)
            name = case.name if case.group == "field" else f"{case.group} sets"
            rows += [(name, i, 1 - right[t].mean()) for i, t in enumerate(tenths, 1)]
    results = pd.DataFrame(rows, columns=["tables", "tenth", "errors"])
    return results.pivot_table("errors", "tenth", "tables", sort=False).reset_index()


def fill_rate(data: Path, name: str) -> float:
    rates = []
    for case in ensembles(data, "paper", name):
        if case.missing == 0.3:
            rng = np.random.default_rng(case.repeat)
            hidden = (case.table >= 0) & (rng.random(case.table.shape) < 0.15)
            X = np.where(hidden, -1, case.table)
            fit = PartialClusteringEnsemble(case.n_classes, random_state=case.repeat).fit(X)
            rates.append(np.mean((fit.complete(X) == case.table)[hidden]))
    return float(np.mean(rates))


def junk_rate(data: Path) -> float:
    last = []
    for case in ensembles(data, "stress", "digits_junk"):
        fit = PartialClusteringEnsemble(10, random_state=case.repeat).fit(case.table)
        last.append(set(np.argsort(fit.agreement_)[:4]) == {0, 1, 2, 3})
    return float(np.mean(last))


def count_rate(split: bool) -> float:
    found = []
    for count in range(2, 31):
        X = make_label_table(5000, 20, count, missing=0.5 if split else 0.3, random_state=count)[0]
        rng = np.random.default_rng([count, 1])
        cut = (rng.random((count, 20)) < split * rng.random(20))[X, np.arange(20)]
        X = np.where(X < 0, -1, X + count * (cut & (rng.random(X.shape) < 0.5)))
        found.append(PartialClusteringEnsemble(random_state=0).fit(X).n_clusters_ == count)
    return float(np.mean(found))


def warning_rate() -> float:
    warned = []
    for seed in range(20):
        with warnings.catch_warnings(record=True, action="always") as caught:
            X = make_label_table(1000, 10, 5, noise=1, random_state=seed)[0]
            PartialClusteringEnsemble(random_state=seed).fit(X)
        warned.append(any("no shared structure" in str(note.message) for note in caught))
    return float(np.mean(warned))


def main() -> None:
    data = data_folder(__doc__)
    warnings.simplefilter("ignore", UserWarning)
    save("pce_calibration", calibration())
    save("pce_errors", errors_by_confidence(data))
    shares = {
        "hidden labels recovered, isolet": fill_rate(data, "isolet"),
        "hidden labels recovered, pixraw": fill_rate(data, "pixraw"),
        "digits_junk tables with all four junk runs ranked last": junk_rate(data),
        "planted counts found": count_rate(split=False),
        "planted counts found, runs split classes": count_rate(split=True),
        "random tables warned of": warning_rate(),
    }
    save("pce_trust", pd.DataFrame(shares.items(), columns=["check", "share"]))


if __name__ == "__main__":
    main()
