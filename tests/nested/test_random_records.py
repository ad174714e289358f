"""Random schemas, with NULL and empty lists at every level, against an expansion in plain Python."""

import json
import math
import random
from itertools import count
from pathlib import Path

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest

from support import rows

VALUES = {
    pa.int64(): lambda rng: rng.choice([0, -7, 2**62, rng.randrange(100)]),
    pa.float64(): lambda rng: rng.choice([0.5, -1e300, math.nan, rng.random()]),
    pa.string(): lambda rng: rng.choice(["", "a", 'a text of over twelve bytes, with " and é']),
    pa.bool_(): lambda rng: rng.random() < 0.5,
}


class Schema:
    """Every name is used once, so no column is renamed."""

    def __init__(self, rng):
        self.rng = rng
        self.names = (f"f{number}" for number in count())
        self.path = [next(self.names) for _ in range(rng.randint(1, 3))]
        self.record = self.struct(self.path)

    def struct(self, path):
        fields = [(next(self.names), self.other(2)) for _ in range(self.rng.randint(1, 3))]
        if path:
            item = self.struct(path[1:]) if path[1:] or self.rng.random() < 0.7 else self.rng.choice(list(VALUES))
            kind = self.rng.choice(["list", "list", "lists", "struct"] if path[1:] else ["list", "lists"])
            wrapped = {"list": pa.list_(item), "lists": pa.list_(pa.list_(item)), "struct": item}[kind]
            fields.insert(self.rng.randint(0, len(fields)), (path[0], wrapped))
        return pa.struct(fields)

    def other(self, depth):
        kind = self.rng.random() if depth else 1
        if kind < 0.15:
            return pa.list_(self.other(depth - 1))
        if kind < 0.3:
            return pa.struct([(next(self.names), self.other(depth - 1)) for _ in range(2)])
        return self.rng.choice(list(VALUES))

    def value(self, kind, is_full):
        """A full one has no NULL and no empty list, so that JSON shows every type."""
        if not is_full and self.rng.random() < 0.15:
            return None
        if pa.types.is_struct(kind):
            return {field.name: self.value(field.type, is_full) for field in kind}
        if pa.types.is_list(kind):
            return [self.value(kind.value_type, is_full) for _ in range(1 if is_full else self.rng.randrange(4))]
        return VALUES[kind](self.rng)


def fields_of(kind, value, name, level, is_innermost):
    if pa.types.is_struct(kind):
        inner = ((field, f"{name}_{field.name}" if name else field.name) for field in kind)
        parts = (fields_of(field.type, (value or {}).get(field.name), own, level, is_innermost) for field, own in inner)
        return {column: cell for part in parts for column, cell in part.items()}
    return {name or level: value} if is_innermost or not pa.types.is_list(kind) else {}


def expanded(kind, item, path, level, repeat, keep_empty):
    """The rows of one item of a level."""
    inner_kind, inner, rest, name = kind, item, path, level
    while not pa.types.is_list(inner_kind) and rest:
        name, *rest = rest
        inner_kind, inner = inner_kind.field(name).type, (inner or {}).get(name)
    if not pa.types.is_list(inner_kind):
        yield fields_of(kind, item, "", level, True)
        return
    repeat = repeat + 1 if name == level else 1
    index_name = f"{name}_idx{repeat if repeat > 1 else ''}"
    for index, child in list(enumerate(inner or [])) or [(None, None)] * keep_empty:
        for row in expanded(inner_kind.value_type, child, rest, name, repeat, keep_empty):
            yield fields_of(kind, item, "", level, False) | {index_name: index} | row


def written(records, kind, form, rng):
    if form == "jsonl":
        Path("a.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    elif form == "json":
        Path("a.json").write_text(json.dumps(records, indent=rng.choice([None, 1])))
    else:
        table = pa.Table.from_pylist(records, pa.schema(list(kind)))
        if form == "arrow":
            pyarrow.feather.write_feather(table, "a.arrow", chunksize=rng.choice([7, 1000]))
        else:
            pages = {"data_page_size": rng.choice([50, 1 << 20]), "data_page_version": rng.choice(["1.0", "2.0"])}
            pq.write_table(table, "a.parquet", row_group_size=rng.choice([7, 1000]), write_batch_size=8, **pages)
    return f"a.{form}"


@pytest.mark.parametrize("form", ["parquet", "arrow", "json", "jsonl"])
def test_the_rows_are_those_of_a_plain_expansion(db, form):
    for seed in range(40):
        rng = random.Random(seed)
        schema = Schema(rng)
        records = [schema.value(schema.record, index == 0) or {} for index in range(400 if seed % 10 == 0 else 30)]
        keep_empty = rng.random() < 0.5
        expected = [
            {"record_idx": index} | row
            for index, record in enumerate(records)
            for row in expanded(schema.record, record, schema.path, "record", 1, keep_empty)
        ]
        source = written(records, schema.record, form, rng)
        table = f"nested_expand('{source}', '{'.'.join(schema.path)}', keep_empty := {keep_empty})"
        columns = list(expected[0])
        assert db.sql(f"FROM {table}").columns == columns, seed
        assert rows(db, f"SELECT count(*) FROM {table}") == [(len(expected),)], seed
        for chosen in (columns, rng.sample(columns, 1), rng.sample(columns, 2)):
            found = rows(db, f"SELECT {', '.join(chosen)} FROM {table}")
            # As text, NaN equals NaN.
            assert repr(found) == repr([tuple(row[column] for column in chosen) for row in expected]), (seed, chosen)
        db.execute(f"CREATE OR REPLACE TABLE whole AS FROM {table}")
        for column, kind, *_ in rng.sample(rows(db, "DESCRIBE whole"), 2):
            tests = {"BIGINT": ["= 0", "> 50"], "DOUBLE": ["> 0.9", "= 0.5"], "VARCHAR": ["= 'a'"], "BOOLEAN": [""]}
            for test in [*tests.get(kind, []), "IS NULL"]:
                counts = [rows(db, f"SELECT count(*) FROM {own} WHERE {column} {test}") for own in (table, "whole")]
                assert counts[0] == counts[1], (seed, column, test)
