"""Prints the seconds that onnxruntime takes for one row and for all. The file has a column an input."""

import sys
import timeit

import numpy as np
import onnxruntime


def main(path: str, model: str) -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 2
    session = onnxruntime.InferenceSession(model, options)
    names = [port.name for port in session.get_inputs()]
    columns = np.fromfile(path).reshape(len(names), -1)
    for rows, repeats in ((1, 200), (columns.shape[1], 2)):
        feed = dict(zip(names, columns[:, :rows].copy()))
        print(np.median(timeit.repeat(lambda: session.run(None, feed), number=1, repeat=repeats)))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
