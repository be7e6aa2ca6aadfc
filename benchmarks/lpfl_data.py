"""The data and the score that the LPFL benchmarks share."""

import json
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import anndata
import numpy as np
from scipy import sparse
from scipy.io import loadmat, mmread
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from pce_lpfl import LocalityPreservingFeatureLearning
from pce_lpfl.metrics import clustering_accuracy

Problem = tuple[Any, np.ndarray]
PUBLISHED = {"solver": "adm", "n_neighbors": 5}
CORPORA = {"TDT2": "TDT2.mat", "Reuters": "Reuters21578.mat"}


def unit_rows(X: Any) -> sparse.csr_array:
    """Drop unused terms and scale the documents to unit length."""
    X = sparse.csr_array(X, dtype=float)
    return sparse.csr_array(normalize(X[:, np.flatnonzero(X.sum(axis=0))]))


def corpus(folder: Path, name: str) -> Problem:
    content = loadmat(folder / "documents" / CORPORA[name])
    return sparse.csr_array(content["fea"]), content["gnd"].ravel()


def draws(folder: Path, name: str, which: slice) -> Iterator[Problem]:
    """Give the documents of some of the 20 draws of c classes, for c from 2 to 10."""
    X, truth = corpus(folder, name)
    for listed in json.loads((folder / "documents" / "draws.json").read_text()).values():
        for classes in listed[which]:
            rows = np.isin(truth, classes)
            yield unit_rows(X[rows]), truth[rows]


def documents(folder: Path, which: slice = slice(5)) -> dict[str, list[Problem]]:
    counts = mmread(folder / "documents/bbc/bbc.mtx").T.tocsr()
    topic = np.loadtxt(folder / "documents/bbc/bbc.classes", comments="%", dtype=int)[:, 1]
    return {
        **{name: list(draws(folder, name, which)) for name in CORPORA},
        "BBC counts": [(unit_rows(counts), topic)],
        "BBC tf-idf": [(unit_rows(TfidfTransformer().fit_transform(counts)), topic)],
    }


def yan(folder: Path) -> Problem:
    """Give the embryo cells as log(1 + RPKM)."""
    cells = anndata.read_h5ad(folder / "cells/yan.h5ad")
    return np.log1p(cells.to_df().to_numpy(float)), np.asarray(cells.obs["cell_type1"])


def fit(X: Any, truth: np.ndarray, m: int, **settings: Any) -> LocalityPreservingFeatureLearning:
    """Fit with c - 1 components for c classes. The classes are used for nothing else."""
    settings = {"n_components": len(set(truth)) - 1, **settings}
    with warnings.catch_warnings():
        # Some problems have fewer than m distinct features.
        warnings.filterwarnings("ignore", ".*usable", UserWarning)
        return LocalityPreservingFeatureLearning(m, **settings).fit(X)


def accuracy(embedding: np.ndarray, truth: np.ndarray, new: Problem | None = None) -> float:
    """Score k-means on an embedding, or its prediction for the `new` embedding and classes."""
    kmeans = KMeans(len(set(truth)), n_init=10, random_state=0).fit(embedding)
    embedding, truth = new or (embedding, truth)
    return clustering_accuracy(truth, kmeans.predict(embedding))
