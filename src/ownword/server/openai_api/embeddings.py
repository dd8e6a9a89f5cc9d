"""Vectors for texts."""

import base64
from typing import Any, Literal

import numpy as np
from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response
from pydantic import field_validator

from ownword.errors import require
from ownword.server.api import Text, Texts, listed
from ownword.server.openai_api.protocol import Parameters, usage
from ownword.server.services import Called
from ownword.text.files import one_line

router = APIRouter()


class Embedding(Parameters):
    input: Text | Texts
    encoding_format: Literal["float", "base64"] = "float"
    dimensions: int | None = None

    @field_validator("input", mode="before")
    @classmethod
    def refuse_tokens(cls, given: object) -> object:
        if isinstance(given, list) and given and isinstance(given[0], int | list):
            raise ValueError(
                "send text, not another model's token numbers; in LangChain, set "
                "check_embedding_ctx_length=False"
            )
        return given


@router.post("/embeddings")
def embeddings(asked: Embedding, caller: Called) -> Response:
    """A vector of length 1 for each text."""
    entry, texts = caller.pick(asked.model, "language model", "classifier"), listed(asked.input)
    if entry.name == "personal" != asked.model:  # whose vectors change with each training
        entry = caller.pick("english", "language model")
    # A text must never reach a model of sound, which would take it for a path.
    reader = entry.model if entry.kind == "language model" else entry.model.features
    require(
        hasattr(reader, "tokenizer"), f"{entry.name} does not read text", "choose another model"
    )
    vectors = entry.model.embed(texts)
    width = vectors.shape[1]
    require(asked.dimensions in (None, width), f"this model's vectors have {width} dimensions")
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12

    def written(vector: Any) -> Any:
        is_packed = asked.encoding_format == "base64"
        return base64.b64encode(vector.astype("<f4")).decode() if is_packed else vector.tolist()

    data = [
        {"object": "embedding", "index": index, "embedding": written(vector)}
        for index, vector in enumerate(vectors)
    ]
    used = usage(sum(len(reader.tokenizer.encode(one_line(text))) for text in texts), 0)
    return JSONResponse({"object": "list", "model": entry.name, "data": data, "usage": used})
