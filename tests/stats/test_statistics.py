"""The tests against SciPy and scikit-posthocs, and the interval of a speedup against its promised coverage."""

import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from scipy import stats

from support import one, rows


@pytest.mark.parametrize("seed", range(25))
def test_rank_tests(db, seed):
    rng = np.random.default_rng(seed)
    samples = [np.round(rng.normal(rng.normal(0, 0.7), 1, rng.integers(2, 60)), seed % 4) for _ in range(2 + seed % 5)]
    table = pd.DataFrame([(label, x) for label, sample in enumerate(samples) for x in sample], columns=["label", "x"])
    db.register("sample", table)
    gapped = "(FROM sample UNION ALL VALUES (0, NULL), (1, 'nan'::DOUBLE), (NULL, 3))"
    [(overall, pairs)] = rows(db, f"SELECT iter.kruskal_wallis(x, label), iter.conover_iman(x, label) FROM {gapped}")
    assert list(overall.values()) == pytest.approx([*stats.kruskal(*samples), len(table)], rel=1e-9, abs=0)
    assert len(pairs) == len(samples) * (len(samples) - 1) // 2
    for field, adjustment in [("p", None), ("p_holm", "holm")]:
        expected = scikit_posthocs.posthoc_conover(table, "x", "label", p_adjust=adjustment)
        wanted = [expected.loc[int(pair["a"]), int(pair["b"])] for pair in pairs]
        assert [pair[field] for pair in pairs] == pytest.approx(wanted, rel=1e-9, abs=0)


@pytest.mark.parametrize("values", ["('a', 1), ('a', 2)", "('a', 1), ('b', 2)", "('a', 1), ('a', 1), ('b', 1)"])
def test_one_group_one_value_each_or_all_equal_has_no_p(db, values):
    tests = "iter.kruskal_wallis(x, label).p, [pair.p FOR pair IN iter.conover_iman(x, label) IF pair.p IS NOT NULL]"
    assert rows(db, f"SELECT {tests} FROM (VALUES {values}) AS t(label, x)") == [(None, [])]


@pytest.mark.parametrize("n", [3, 4, 5, 6, 11, 12, 20, 200, 4000])
def test_shapiro_wilk(db, n):
    rng = np.random.default_rng(n)
    for sample in [rng.normal(size=n), rng.exponential(size=n), np.round(rng.normal(1e6, 9, n))]:
        found = one(db, "SELECT iter.shapiro_wilk(x) FROM unnest(?) AS t(x)", sample.tolist())
        assert [found["w"], found["p"]] == pytest.approx(list(stats.shapiro(sample)), abs=1e-6)


@pytest.mark.parametrize("sample", ["[]", "[1, 2]", "[4, 4, 4, 4]"])
def test_shapiro_wilk_is_null_where_undefined(db, sample):
    assert one(db, f"SELECT iter.shapiro_wilk(x).p FROM unnest({sample}::DOUBLE[]) AS t(x)") is None
