"""The queries that every system and client must answer alike."""

from pathlib import Path

import iter_expand
from platforms.installing import ROOT, shared_data


def write_runs(folder: Path) -> Path:
    """Proteo's published campaign if it is at hand, or else the synthetic sample."""
    shared = shared_data()
    source = shared / "proteo" / "nasp" if shared else ROOT / "examples" / "sample"
    with iter_expand.open(source, repair=True) as campaign:
        return campaign.convert(folder / "runs.parquet", force=True)


def query(runs: str) -> str:
    """Gives one text, which depends on every cell of `iter_expand` and `iter.parent_groups`."""
    source = "'" + runs.replace("'", "''") + "'"
    digest = "count(*) || ':' || md5(string_agg(line, chr(10) ORDER BY line))"
    digests = [
        f"(SELECT {digest} FROM (SELECT t::VARCHAR AS line FROM {function}({source}) AS t))"
        for function in ("iter_expand", "iter.parent_groups")
    ]
    return f"SELECT {digests[0]} || '/' || {digests[1]} AS answer"


def expect(what: str, printed: str, runs: Path) -> None:
    """Fails unless a client has printed what this machine's DuckDB gives."""
    with iter_expand.connect() as connection:
        [(answer,)] = connection.execute(query(str(runs))).fetchall()
    if answer not in printed:
        raise SystemExit(f"{what} should give {answer}, and gave:\n{printed}")
    print(f"{what}: the same rows", flush=True)
