"""The ensemble's accuracy per data set, and what each stage adds.

Every table is fitted with the true number of classes and its repeat as the seed. Scores are
averaged over a set's tables, then over sets. The two field tables are fitted with ten seeds.
Time is processor time on one thread, summed over all tables.
"""

import warnings
from itertools import chain

import pandas as pd
from common import data_folder, save
from pce_data import PUBLISHED, ensembles, field_tables, with_cpu_seconds

from pce_lpfl import PartialClusteringEnsemble

STAGES = {
    "co-association start": PUBLISHED | {"max_iter": 0},
    "co-association start, 20 sweeps (published)": PUBLISHED,
    "normalised start": {"refine": False, "max_iter": 0},
    "normalised start, sweeps": {"refine": False},
    "normalised start, refinement": {"max_iter": 0},
    "normalised start, sweeps, refinement (default)": {},
}
OLD, NEW = list(STAGES)[1], list(STAGES)[-1]
# Mean accuracy of the authors' own program, at gamma = 1, on the same tables.
AUTHORS = {
    "glioma": 0.541,
    "isolet": 0.623,
    "orl": 0.540,
    "orlraws": 0.736,
    "pixraw": 0.812,
    "warppie": 0.260,
    "yale": 0.408,
}


def main() -> None:
    data, rows = data_folder(__doc__), []
    warnings.simplefilter("ignore", UserWarning)
    for case in chain(ensembles(data, "paper"), ensembles(data, "stress"), field_tables(data, 10)):
        for stage, options in STAGES.items():
            model = PartialClusteringEnsemble(case.n_classes, random_state=case.repeat, **options)
            labels, seconds = with_cpu_seconds(model.fit_predict, case.table)
            rows.append((*case[:3], stage, case.score(labels), seconds))
    results = pd.DataFrame(rows, columns=["group", "set", "missing", "stage", "score", "seconds"])

    def means(part: pd.DataFrame) -> pd.Series:
        return part.groupby(["stage", "set"])["score"].mean().groupby("stage").mean()

    paper = results[results["group"] == "paper"]
    sets = results.pivot_table("score", ["group", "set"], "stage", sort=False)[[OLD, NEW]]
    sets = sets.set_axis(["published", "default"], axis=1).reset_index()
    sets.insert(2, "authors' program", sets["set"].map(AUTHORS))
    save("pce_sets", sets)

    seconds = results.groupby("stage")["seconds"].sum()
    ablation = {
        "paper sets": means(paper),
        "paper, 70% missing": means(paper[paper["missing"] == 0.7]),
        "stress sets": means(results[results["group"] == "stress"]),
        "time ÷ published": seconds / seconds[OLD],
    }
    save("pce_ablation", pd.DataFrame(ablation).loc[list(STAGES)].reset_index(names="stages"))


if __name__ == "__main__":
    main()
