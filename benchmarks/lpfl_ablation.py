"""What each hand-set rule of the default panel is worth.

Each row changes one rule and leaves the others. The first table has the rules of
`n_components="auto"`, scored as in the first benchmark at m = 50 but on two splits, on the four
sets of cells that the defaults were developed on, and on BBC and TDT2. A difference under about
0.005 in accuracy or 0.01 in macro-F1 is noise. "Planted" counts the markers found, of 20, among 500
logged genes of 400 cells or of 60, as a mean over five seeds. "Rare types" counts the types, of
eight with 300 down to 11 shallow cells, that get a marker among 16 genes. The last two rows are
what a fit does past 20,000 samples to save time.

The second table has the rules for a given count. It gives the accuracy of k-means at m = 100: on
BBC, and as a mean over 27 seeded draws from each of TDT2 and Reuters, and over ten random parts of
BBC's tf-idf. All these sets were used to set the rules. "Rings" is k-means on the targets of 40
pairs of noisy concentric rings.

The third table has the rules for `labels`, `batch` and `budget`, on the four sets. Labels are given
at m = 50 for all training cells, for a random tenth of them, or for a training part of only 130
cells. "New batch" is the accuracy on a new batch of pbmc_3chem, with `batch` given. The budget is
600 at m = 100. A rule is scored only in the columns that it can change.

The fourth table has the rules that keep the markers of rare types, which do not act on text.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from common import data_folder, save
from joblib import Parallel, delayed
from lpfl_data import CELLS, accuracy, documents, few_cells, fit, held_out, labelled_set, split
from lpfl_order import within_budget
from lpfl_panels import batches, chosen, on_new_batch
from sklearn.datasets import make_circles

# Each entry gives one of the named constants of pce_lpfl.lpfl another value.
NO_DAMPING = {"never damp large entries": {"_HEAVY_TAIL": np.inf}}
AUTO = {
    "none": {},
    **NO_DAMPING,
    "always damp them": {"_HEAVY_TAIL": -np.inf},
    "500 features for the graph, not 3,000": {"_GRAPH_FEATURES": 500},
    "features by variance alone": {"_TREND_WEIGHT": 0},
    "10 components, not 50": {"GRAPH_COMPONENTS": 10},
    "components not shrunk": {"_NOISE_SHARE": 0},
    "40 neighbours, not 15": {"AUTO_NEIGHBORS": 40},
    "weights not cubed": {"_SHARPNESS": 1},
    "5 eigenvectors, not 40": {"AUTO_COMPONENTS": 5},
    "40 eigenvectors in small data too": {"_SAMPLES_PER_EIGENVECTOR": 1.5},
    "no walk": {"_WALK_STEPS": 0},
    "a walk of 16 steps, not 4": {"_WALK_STEPS": 16},
    "no walk from the coordinates": {"_BROAD_WEIGHT": 0, "_BROAD_WEIGHT_OF_WORDS": 0},
    "100 spare candidates, not 1,500": {"_SPARE_CANDIDATES": 100},
    "approximate neighbours": {"_EXACT_UP_TO": 0},
    "fewer features and candidates, rougher eigenvectors": {"LARGE_FIT": 0},
}
RARE = {
    "none": {},
    "features not divided by their noise": {"_SPREAD_POWER": 0},
    "rare features not held back": {"_FEW_ENTRIES": 0},
    "one-way edges not weakened": {"_ONE_WAY": 1},
    "the walk from the coordinates weighted 2 on cells too": {"_BROAD_WEIGHT": 2},
}
COUNTED = {
    "none": {},
    **NO_DAMPING,
    "no merged groups": {"_ROUGHNESS_PRICE": 1e9},
    "one cut, not three": {"PARTS_PER_GROUP": (3,)},
    "exponent on size 0, not 0.4": {"_SIZE_POWER": 0},
    "exponent on size 1": {"_SIZE_POWER": 1},
    "exponent on flow 0, not 0.1": {"_FLOW_POWER": 0},
    "price of roughness 0.5, not 0.1": {"_ROUGHNESS_PRICE": 0.5},
    "roughness nearly free": {"_ROUGHNESS_PRICE": 1e-6},
}
HINTED = {
    "none": {},
    "labels not spread to neighbours": {"_LABEL_STEPS": 0},
    "labels' targets of length 0.5, not 2": {"_LABEL_WEIGHT": 0.5},
    "labels' targets of length 8": {"_LABEL_WEIGHT": 8},
    "no more ridge on few samples": {"_MOST_STIFFENING": 1},
    "no more ridge under a budget": {"_BUDGET_STIFFENING": 1},
    "no penalty for differing between batches": {"_BETWEEN_WEIGHT": 0},
}


def planted_markers(seed: int, n: int) -> int:
    rng, kind = np.random.default_rng(seed), np.arange(n) % 4
    rates = rng.lognormal(0, 1, 500) * np.where(np.arange(500) // 5 == kind[:, None], 8, 1)
    means = 1500 * rates / rates.sum(axis=1, keepdims=True)
    counts = rng.poisson(means * rng.gamma(2, 0.5, means.shape))
    X = np.log1p(1e4 * counts / counts.sum(axis=1, keepdims=True))
    return int(np.sum(chosen(X, 20) < 20))


def served_types(seed: int) -> int:
    rng = np.random.default_rng(seed)
    kind = np.repeat(range(8), [300, 200, 130, 85, 32, 21, 21, 11])
    rates = np.tile(rng.lognormal(-1, 1, 1000), (800, 1))
    rates[:, :64] = np.where(np.arange(64) // 8 == kind[:, None], 3.5, 0.1)
    counts = rng.poisson(rates * rng.lognormal(0, 0.4, (800, 1)))
    panel = chosen(np.log1p(1e4 * counts / counts.sum(axis=1, keepdims=True)), 16)
    return len(set(panel[panel < 64] // 8))


def mean_scores(name: str, splits: list, labelled: float = 0) -> dict:
    """Score 50 features on each split, chosen with a share of the training labels."""
    rows = []
    for (X, truth), test in splits:
        known = np.random.default_rng(0).random(len(truth)) < labelled
        panel = chosen(X, 50, labels=np.where(known, truth, -1) if labelled else None)
        rows.append(held_out((X, truth), test, panel))
    means = pd.DataFrame(rows).mean()
    return {name: means["accuracy"], f"{name}, macro-F1": means["macro-F1"]}


def without_count(splits: dict, change: str) -> dict:
    row = {key: value for own in splits.items() for key, value in mean_scores(*own).items()}
    row.pop("BBC, macro-F1", None)  # its classes are of like size
    for n in (400, 60):
        row[f"planted, {n}"] = np.mean([planted_markers(seed, n) for seed in range(5)])
    row["rare types"] = np.mean([served_types(seed) for seed in range(5)])
    return row


def under_budget(splits: list) -> dict:
    rows = [held_out(train, test, within_budget(train, 600)) for train, test in splits]
    means = pd.DataFrame(rows).mean()
    return {"budget": means["accuracy"], "budget, macro-F1": means["macro-F1"]}


def with_hints(data: dict, change: str) -> dict:
    X, truth, batch = data["batches"]
    row = {}
    if change == "none" or "labels" in change:
        row |= mean_scores("all labels", data["cells"], 1)
        row |= mean_scores("a tenth", data["cells"], 0.1)
    if change == "none" or "few samples" in change:
        few = [(few_cells(train, 130), test) for train, test in data["cells"]]
        row |= mean_scores("130 cells", few, 1)
    if change == "none" or "batches" in change:
        row["new batch"] = on_new_batch(X, truth, batch, chosen(X, 50, batch=batch))
    if change == "none" or "budget" in change:
        row |= under_budget(data["cells"])
    return row


def counted_sets(folder: Path) -> dict:
    sets = documents(folder, 3)
    sets["60% of BBC"] = [split(sets["BBC tf-idf"][0], seed)[0] for seed in range(10)]
    return sets


def with_count(sets: dict, change: str) -> dict:
    rings = [make_circles(400, noise=0.07, factor=0.5, random_state=seed) for seed in range(40)]
    apart = [accuracy(fit(X, y, 2, metric="euclidean").targets_, y) for X, y in rings]
    return {"rings": np.mean(apart)} | {
        name: np.mean([accuracy(fit(X, y, 100).transform(X), y) for X, y in problems])
        for name, problems in sets.items()
    }


@contextmanager
def with_constants(values: dict) -> Iterator[None]:
    """Change some constants, in whichever modules of the method hold them."""
    modules = [module for name, module in sys.modules.items() if name.startswith("pce_lpfl.lpfl.")]
    with ExitStack() as stack:
        for name, value in values.items():
            homes = [module for module in modules if name in vars(module)]
            if not homes:
                raise LookupError(f"The method has no constant called {name}.")
            for home in homes:
                stack.enter_context(patch.object(home, name, value))
        yield


def changed(score: Callable[[dict, str], dict], data: dict, label: str, values: dict) -> dict:
    with with_constants(values):
        return {"change": label, **score(data, label)}


def table(score: Callable[[dict, str], dict], data: dict, rules: dict) -> pd.DataFrame:
    jobs = (delayed(changed)(score, data, *rule) for rule in rules.items())
    return pd.DataFrame(Parallel(-1)(jobs)).round(3)


if __name__ == "__main__":
    folder = data_folder(__doc__)
    groups = {"cells": CELLS[:4], "BBC": ["BBC"], "TDT2": ["TDT2"]}
    splits = {
        group: [split(labelled_set(folder, name), seed) for name in names for seed in range(2)]
        for group, names in groups.items()
    }
    save("lpfl_ablation_count", table(with_count, counted_sets(folder), COUNTED))
    hinted = {"cells": splits["cells"], "batches": batches(folder)}
    save("lpfl_ablation_hints", table(with_hints, hinted, HINTED))
    save("lpfl_ablation_rare", table(without_count, {"cells": splits["cells"]}, RARE))
    save("lpfl_ablation", table(without_count, splits, AUTO))
