"""Running independent tasks, on this machine's cores or on a Dask cluster, behind a progress bar."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from tqdm import tqdm

from iter_expand._core.system import cores

Task = TypeVar("Task")
Result = TypeVar("Result")


@contextmanager
def working(what: str, total: int | None = None) -> Iterator[Callable[[], object]]:
    """On a terminal, a bar whose clock runs also during one long step. Gives the function that counts a step."""
    done = threading.Event()

    def tick() -> None:
        while not done.wait(0.5):
            bar.refresh()

    with tqdm(
        desc=what, total=total, disable=None, leave=False, bar_format=None if total else "{desc}: {elapsed}"
    ) as bar:
        clock = threading.Thread(target=tick, daemon=True)
        clock.start()
        try:
            yield bar.update
        finally:
            done.set()
            clock.join()


def progress(steps: Sequence[Task], what: str) -> Iterator[Task]:
    with working(what, len(steps)) as count_step:
        for step in steps:
            yield step
            count_step()


def run_all(work: Callable[[Task], Result], tasks: Sequence[Task], what: str, scheduler: str | None) -> list[Result]:
    """The results in the order of the tasks. Dask may run a task twice, so `work` must be safe to repeat."""
    if scheduler is None:
        with ThreadPoolExecutor(cores()) as pool:
            try:
                return [future.result() for future in progress([pool.submit(work, task) for task in tasks], what)]
            finally:
                pool.shutdown(cancel_futures=True)

    from distributed import Client

    # Its warnings are about lost workers, whose tasks it runs again by itself.
    logging.getLogger("distributed.client").setLevel(logging.ERROR)

    with Client(scheduler, set_as_default=False) as client:
        return [future.result() for future in progress(client.map(work, tasks, pure=False), what)]
