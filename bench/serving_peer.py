"""The peer for serving.py: an exported model, named by $ONNX_MODEL, in ONNX Runtime behind FastAPI.

It is set up for speed: one thread a process, the model called on the event loop, and orjson for the answer.
"""

import json
import os
from pathlib import Path

import numpy as np
import onnxruntime
import orjson
from fastapi import FastAPI, Response
from pydantic import BaseModel

path = Path(os.environ["ONNX_MODEL"])
ids = json.loads(path.with_suffix(".ids.json").read_text())
places = {item: place for place, item in enumerate(ids)}
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
model = onnxruntime.InferenceSession(path, options)
app = FastAPI()


class Query(BaseModel):
    items: list[str]
    k: int = 20


@app.post("/v1/recommend")
async def recommend(query: Query) -> Response:
    known = [places[item] for item in query.items if item in places]
    best, scores = model.run(["top_items", "top_scores"], {"items": np.array([known], dtype=np.int64)})
    ranked = zip(best[0, : query.k].tolist(), scores[0].tolist(), strict=False)
    answer = {
        "items": [{"id": ids[place], "score": score} for place, score in ranked],
        "unknown": [item for item in query.items if item not in places],
        "fallback": not known,
    }
    return Response(orjson.dumps(answer), media_type="application/json")
