"""Running independent tasks, on this machine's cores or on a Dask cluster, behind a progress bar."""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tqdm import tqdm

Task = TypeVar("Task")
Result = TypeVar("Result")


def progress(steps: Iterable[Task], what: str, total: int | None = None) -> Iterable[Task]:
    """Shown on a terminal only, and only once the work has taken a moment."""
    return tqdm(steps, desc=what, total=total, disable=None, leave=False, delay=0.3)


def cores() -> int:
    """Those that this process may use, which in a batch job are not all of the node's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_all(work: Callable[[Task], Result], tasks: Sequence[Task], what: str, scheduler: str | None) -> list[Result]:
    """The results in the order of the tasks. Dask may run a task twice, so `work` must be safe to repeat."""
    if scheduler is None:
        with ThreadPoolExecutor(cores()) as pool:
            try:
                return list(progress(pool.map(work, tasks), what, len(tasks)))
            finally:
                pool.shutdown(cancel_futures=True)

    from distributed import Client

    # Its warnings are about lost workers, whose tasks it runs again by itself.
    logging.getLogger("distributed").setLevel(logging.ERROR)

    with Client(scheduler, set_as_default=False) as client:
        return [future.result() for future in progress(client.map(work, tasks, pure=False), what)]
