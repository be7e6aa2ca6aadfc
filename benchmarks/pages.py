"""Render the result files, with each script's method, for the benchmarks pages."""

import ast
from pathlib import Path

import pandas as pd
from IPython.display import Markdown

FOLDER = Path(__file__).parent


def read(name: str) -> pd.DataFrame:
    return pd.read_csv(FOLDER / "results" / f"{name}.csv", skiprows=1)


def cell(value: object, column: pd.Series) -> str:
    if pd.isna(value) or not isinstance(value, float):
        return "" if pd.isna(value) else str(value)
    return f"{value:.3f}" if column.abs().max() <= 1 or abs(value) < 1 else f"{value:.4g}"


def table(name: str) -> str:
    frame = read(name)
    rules = ["--:" if kind.kind in "if" else ":--" for kind in frame.dtypes]
    body = zip(
        *([cell(value, frame[name]) for value in frame[name].tolist()] for name in frame),
        strict=True,
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in [frame.columns, rules, *body])


def folded(name: str) -> str:
    summary = f"<summary>The table <code>{name}.csv</code></summary>"
    return f"<details>{summary}\n\n{table(name)}\n\n</details>"


def section(script: str, *names: str, fold: bool = False) -> Markdown:
    source = (FOLDER / f"{script}.py").read_text(encoding="utf-8")
    method = ast.get_docstring(ast.parse(source)).partition("\n\n")[2]
    command = f"python benchmarks/{script}.py" + " DATA" * ("data_folder(" in source)
    texts = ((FOLDER / "results" / f"{name}.csv").read_text(encoding="utf-8") for name in names)
    hardware = "; and on ".join(dict.fromkeys(text.splitlines()[0].strip("# ") for text in texts))
    tables = map(folded if fold else table, names)
    return Markdown("\n\n".join([method, *tables, f"`{command}` on {hardware}."]))
