"""Fits and applies one encoding to a Parquet table, and writes down the seconds and each output column's sum.

encoding_contender.py iter_expand|scikit-learn TABLE.parquet RESULT.json
"""

import json
import sys
import time
from typing import Any

SPEC = {
    "recode": ["host"],
    "dummycode": ["method"],
    "bin": [
        {"name": "size", "method": "equi-width", "numbins": 8},
        {"name": "load", "method": "equi-height", "numbins": 8},
    ],
    "impute": [{"name": "memory", "method": "global_mean"}],
}


def ours(path: str) -> tuple[float, list[Any]]:
    import iter_expand

    db = iter_expand.connect().execute("SET enable_progress_bar = false").execute(f"CREATE TABLE t AS FROM '{path}'")
    start = time.perf_counter()
    [(model,)] = db.execute("FROM iter.encode_fit('t', ?)", [json.dumps(SPEC | {"order": "sorted"})]).fetchall()
    db.execute("CREATE TABLE encoded AS FROM iter.encode_apply('t', ?)", [model])
    return time.perf_counter() - start, list(db.execute("SELECT sum(COLUMNS(*)) FROM encoded").fetchall()[0])


def theirs(path: str) -> tuple[float, list[Any]]:
    import pandas as pd
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder, OrdinalEncoder

    table = pd.read_parquet(path)
    start = time.perf_counter()
    encoded = make_column_transformer(
        (OrdinalEncoder(), ["host"]),
        (OneHotEncoder(sparse_output=False), ["method"]),
        (KBinsDiscretizer(8, encode="ordinal", strategy="uniform", subsample=None), ["size"]),
        (KBinsDiscretizer(8, encode="ordinal", quantile_method="inverted_cdf", subsample=None), ["load"]),
        (SimpleImputer(), ["memory"]),
        remainder="passthrough",
    ).fit_transform(table)
    took = time.perf_counter() - start
    # Its codes count from 0, and ours from 1.
    encoded[:, [0, -4, -3]] += 1
    return took, encoded.sum(axis=0).tolist()


if __name__ == "__main__":
    with open(sys.argv[3], "w") as output:
        json.dump((ours if sys.argv[1] == "iter_expand" else theirs)(sys.argv[2]), output)
