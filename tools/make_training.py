"""Writes the synthetic training histories in examples/training.jsonl and examples/sweep."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# For each optimizer, how quickly its loss falls and where it ends.
OPTIMIZERS = {"adam": (0.45, 0.30), "adamw": (0.45, 0.29), "sgd": (0.2, 0.42)}


def runs() -> Iterator[dict[str, Any]]:
    noise = random.Random(1)
    for model, size in [("small", 1.0), ("large", 0.7)]:
        for optimizer, (speed, floor) in OPTIMIZERS.items():
            for seed in range(5):
                epochs = []
                for epoch in range(3):
                    losses = [size * floor + 2 * (1 - speed) ** (4 * epoch + step) for step in range(4)]
                    steps = [{"loss": round(loss * noise.lognormvariate(0, 0.04), 3)} for loss in losses]
                    epochs.append({"steps": steps, "val_loss": round(losses[-1] * noise.lognormvariate(0.1, 0.04), 3)})
                config = {"model": model, "optimizer": optimizer}
                yield {"run": f"{model}-{optimizer}-{seed}", "config": config, "epochs": epochs}


def write_sweep(folder: Path) -> None:
    """A folder for each run, with its settings and its log. One run was killed in the middle of a line."""
    noise = random.Random(2)
    for optimizer in ("adam", "sgd"):
        speed, floor = OPTIMIZERS[optimizer]
        for number, rate in enumerate([0.01, 0.1]):
            run = folder / f"optimizer={optimizer}" / f"run{number}"
            run.mkdir(parents=True, exist_ok=True)
            (run / "config.json").write_text(json.dumps({"lr": rate, "hidden": [64, 32]}, indent=2) + "\n")
            log = ""
            for epoch in range(3):
                losses = [floor + rate + 2 * (1 - speed) ** (2 * epoch + step) for step in range(2)]
                steps = [{"loss": round(loss * noise.lognormvariate(0, 0.04), 3)} for loss in losses]
                log += json.dumps({"epoch": epoch, "steps": steps}) + "\n"
            (run / "history.jsonl").write_text(log[:-12] if (optimizer, number) == ("sgd", 1) else log)


if __name__ == "__main__":
    examples = Path(__file__).parent.parent / "examples"
    (examples / "training.jsonl").write_text("".join(json.dumps(run, separators=(",", ":")) + "\n" for run in runs()))
    write_sweep(examples / "sweep")
