"""Writes the synthetic training history in examples/training.jsonl."""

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


if __name__ == "__main__":
    lines = "".join(json.dumps(run, separators=(",", ":")) + "\n" for run in runs())
    (Path(__file__).parent.parent / "examples" / "training.jsonl").write_text(lines)
