"""Fits LightGBM to the table that bench/long.R wrote, and prints its CPU and wall seconds and error."""

import json
import sys
import time

import lightgbm
import numpy as np


def main(path: str, columns: int, test_rows: int, settings: dict) -> None:
    table = np.fromfile(path).reshape(columns + 1, -1).T
    train, test = table[:-test_rows], table[-test_rows:]
    rounds = settings.pop("rounds", None)
    cpu, wall = time.process_time(), time.perf_counter()
    held = 0 if rounds else len(train) // 10
    data = lightgbm.Dataset(train[held:, :-1], train[held:, -1])
    stopping = {} if rounds else {
        "valid_sets": [lightgbm.Dataset(train[:held, :-1], train[:held, -1], reference=data)],
        "callbacks": [lightgbm.early_stopping(50, verbose=False)],
    }
    model = lightgbm.train({"verbose": -1, **settings}, data, rounds or 10_000, **stopping)
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    predicted, y = model.predict(test[:, :-1]), test[:, -1]
    if predicted.ndim == 2:
        error = -np.log(predicted[np.arange(len(y)), y.astype(int)]).mean()
    else:
        error = np.sqrt(((predicted - y) ** 2).mean())
    print(cpu, wall, error)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), json.loads(sys.argv[4]))
