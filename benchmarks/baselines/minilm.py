"""all-MiniLM-L6-v2 on ONNX Runtime, with mean pooling and batches of like length."""

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from ownword.runtime.session import onnxruntime  # with its telemetry off

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FILES = {"float32": "onnx/model.onnx", "int8": "onnx/model_quantized.onnx"}


def minilm(precision, batch=32):
    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(256)
    session = onnxruntime.InferenceSession(hf_hub_download(REPOSITORY, FILES[precision]))

    def embed(texts):
        encoded = [each.ids for each in tokenizer.encode_batch(texts)]
        order, vectors = np.argsort(list(map(len, encoded))), np.empty((len(texts), 384))
        for start in range(0, len(texts), batch):
            rows = order[start : start + batch]
            ids = np.zeros((len(rows), len(encoded[rows[-1]])), np.int64)
            for place, row in enumerate(rows):
                ids[place, : len(encoded[row])] = encoded[row]
            mask = (ids > 0).astype(np.int64)
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            states = session.run(None, inputs)[0]
            vectors[rows] = (mask[:, None].astype(np.float32) @ states)[
                :, 0
            ]  # the mean's direction
        return vectors

    return embed
