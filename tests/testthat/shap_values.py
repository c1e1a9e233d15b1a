"""Prints shap's values for an exported model, and then the seconds that they took.

The file has the rows to explain and then the reference rows, with a column for each input. With a
budget of 0 the values are exact. Otherwise they come from the permutation explainer.
"""

import sys
import time

import numpy as np
import onnxruntime
import shap


def main(path: str, model: str, explained: int, budget: int, threads: int) -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model, options)
    names = [port.name for port in session.get_inputs()]
    table = np.fromfile(path).reshape(len(names), -1).T

    def predict(rows: np.ndarray) -> np.ndarray:
        return session.run(["selfx_fit"], dict(zip(names, rows.T.copy())))[0].ravel()

    masker = shap.maskers.Independent(table[explained:], max_samples=len(table))
    if budget == 0:
        explainer, limit = shap.ExactExplainer(predict, masker), {}
    else:
        explainer, limit = shap.PermutationExplainer(predict, masker, seed=1), {"max_evals": budget}
    # The first call compiles shap's own loops.
    explainer(table[:1], silent=True, **limit)
    started = time.perf_counter()
    values = explainer(table[:explained], silent=True, **limit).values
    print(*values.T.ravel(), time.perf_counter() - started)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], *map(int, sys.argv[3:6]))
