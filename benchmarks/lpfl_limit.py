"""A fit at the documented limit of five million samples, and at a tenth of it.

The matrix is dense, in memory, and has 100 columns of logged Poisson counts. Each of ten types has
three markers, with a mean count of 8 in that type and 0.1 elsewhere. The other columns have a mean
of 1. One sample in a thousand is of the last type. The panel has 20 features, and all else is left
at its default. Each row is one run in a fresh process, whose peak memory includes the matrix.
"""

import numpy as np
import pandas as pd
from common import in_fresh_process, save, timed

from pce_lpfl import LocalityPreservingFeatureLearning

COLUMNS, TYPES, MARKERS, CHUNK = 100, 10, 3, 10_000


def planted(n: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    means = np.ones((TYPES, COLUMNS))
    means[:, : TYPES * MARKERS] = np.where(np.eye(TYPES).repeat(MARKERS, axis=1), 8, 0.1)
    X = np.empty((n, COLUMNS), np.float32)
    for start in range(0, n, CHUNK):
        kind = rng.integers(TYPES - 1, size=CHUNK)
        kind[::1000] = TYPES - 1
        X[start : start + CHUNK] = np.log1p(rng.poisson(means[kind]))
    return X


def fitted(n: int) -> dict:
    X = planted(n)
    selector, seconds = timed(LocalityPreservingFeatureLearning(20).fit, X)
    served = selector.get_support()[: TYPES * MARKERS].reshape(TYPES, MARKERS).any(axis=1)
    return {
        "samples": n,
        "seconds": seconds,
        "types served": served.sum(),
        "matrix GB": X.nbytes / 1e9,
    }


if __name__ == "__main__":
    runs = [in_fresh_process(fitted, n) for n in (500_000, 5_000_000)]
    table = pd.DataFrame(row | {"peak GB": peak} for row, peak in runs)
    save("lpfl_limit", table.assign(ratio=table.seconds / table.seconds[0]).round(2))
