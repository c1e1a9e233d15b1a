"""Prints the next four runs of scikit-optimize. The file has the limits, and then the past runs."""

import sys
import warnings

import numpy as np
from skopt import Optimizer


def main(path: str, inputs: int, seed: int) -> None:
    warnings.simplefilter("ignore")
    rows = np.fromfile(path).reshape(-1, inputs + 1)
    limits = [(float(low), float(high)) for low, high in rows[:2, :inputs].T]
    optimizer = Optimizer(limits, n_initial_points=0, random_state=seed)
    optimizer.tell(rows[2:, :inputs].tolist(), rows[2:, inputs].tolist())
    print(*np.ravel(optimizer.ask(4)))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
