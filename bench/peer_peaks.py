"""For the traces that bench/signals.R wrote, prints the best F1 of scipy's find_peaks, or its time."""

import sys
import timeit

import numpy as np
from scipy.signal import find_peaks


def f1(found: list[np.ndarray], truths: np.ndarray, tolerance: float) -> float:
    hits = sum(
        (abs(own[:, None] - truth) <= tolerance).any(axis=0).sum() for own, truth in zip(found, truths)
    )
    return 2 * hits / (sum(map(len, found)) + truths.size)


def main(path: str, traces: int, peaks: int) -> None:
    rows = np.fromfile(path).reshape(traces, -1)
    truths, signals = rows[:, :peaks] - 1, rows[:, peaks:]
    if traces == 1:
        print(min(timeit.repeat(lambda: find_peaks(signals[0], prominence=3), number=1, repeat=5)))
    else:
        scores = (
            f1([find_peaks(own, prominence=least)[0] for own in signals], truths, 6)
            for least in np.geomspace(0.05, 20, 60)
        )
        print(max(scores))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
