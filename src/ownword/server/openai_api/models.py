"""The list of models."""

import time

from fastapi import APIRouter

from ownword.server.catalogue import Entry, pick
from ownword.server.openai_api.protocol import Json
from ownword.server.services import Called

_STARTED = int(time.time())

router = APIRouter()


@router.get("/models")
def models(caller: Called) -> Json:
    """The first of each kind is its default."""
    return {"object": "list", "data": list(map(_described, caller.services.models))}


@router.get("/models/{name}")
def model(name: str, caller: Called) -> Json:
    entries = caller.services.models
    return _described(pick(entries, name, *dict.fromkeys(entry.kind for entry in entries)))


def _described(entry: Entry) -> Json:
    common = {"object": "model", "created": _STARTED, "owned_by": "ownword"}
    return {"id": entry.name, "kind": entry.kind, **common}
