"""Checks and scores ONNX files. Each line of the standard input is a job in JSON, and gets a line."""

import json
import sys

import numpy as np
import onnx
import onnxruntime


def score(job: dict) -> dict:
    onnx.checker.check_model(job["file"], full_check=True)
    session = onnxruntime.InferenceSession(job["file"])
    feed = {}
    for port in session.get_inputs():
        cells = job["columns"][port.name]
        if port.type == "tensor(string)":
            feed[port.name] = np.array(cells["texts"], dtype=object)
        else:
            feed[port.name] = np.array([float.fromhex(cell) for cell in cells["numbers"]])
    names = [port.name for port in session.get_outputs()]
    outputs = [values.astype(str).ravel(order="F").tolist() for values in session.run(None, feed)]
    return {
        "runtime": onnxruntime.__version__,
        "metadata": session.get_modelmeta().custom_metadata_map,
        **dict(zip(names, outputs)),
    }


for line in sys.stdin:
    print(json.dumps(score(json.loads(line))))
