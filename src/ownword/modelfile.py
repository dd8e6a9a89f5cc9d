"""The one file that holds a model. docs/model-file.md describes the format."""

import json
import math
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from ownword.errors import OwnwordError, explained, require
from ownword.output import write_atomically

FORMAT_VERSION = 2
MOST_WEIGHTS = 2_000_000_000  # 4 GB in a file, and 8 when they are widened to run
_GRAPH_PREFIX = "graph/"
_DAMAGE = (safetensors.SafetensorError, KeyError, TypeError, ValueError)

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Graph:
    onnx: bytes
    weights: list[str]  # the tensors that it expects to be handed


@dataclass(frozen=True)
class ModelFile:
    kind: str
    description: dict[str, Any]  # JSON: sizes, vocabulary, how it was trained
    weights: Arrays
    graphs: dict[str, Graph] = field(default_factory=dict)
    version: int = FORMAT_VERSION  # that it was read in; it is always written in the latest

    def write(self, path: Path) -> None:
        arrays = {name: np.require(array, requirements="C") for name, array in self.weights.items()}
        for name, graph in self.graphs.items():
            arrays[_GRAPH_PREFIX + name] = np.frombuffer(graph.onnx, np.uint8)
        needs = {name: graph.weights for name, graph in self.graphs.items()}
        content = json.dumps({"kind": self.kind, "graphs": needs, "description": self.description})
        header = {
            "ownword": str(FORMAT_VERSION),
            "content": content,
            "crc32": _checksum(content, arrays),
        }
        write_atomically(path, safetensors.numpy.save(arrays, header))

    @classmethod
    def read(cls, path: Path, *kinds: str) -> Self:
        damaged = (
            f"{path} is not an ownword model, or is cut short or damaged",
            "copy or train it again",
        )
        try:
            with explained(f"read {path}", "give the path of a model file"):
                path.open("rb").close()  # safetensors does not say why a file will not open
                with safetensors.safe_open(path, "numpy") as file:
                    header = file.metadata() or {}
                    version = int(header["ownword"])
                    require(
                        version <= FORMAT_VERSION,
                        f"{path} has format version {version}, and this ownword reads up to "
                        f"{FORMAT_VERSION}",
                        "upgrade ownword",
                    )
                    names = file.keys()
                    size = sum(math.prod(file.get_slice(name).get_shape()) for name in names)
                    require(
                        size <= MOST_WEIGHTS or kinds == ("checkpoint",),
                        f"{path} would unpack to over 8 GB",
                        "use a smaller model",
                    )
                    arrays = {name: file.get_tensor(name) for name in names}
            require(header["crc32"] == _checksum(header["content"], arrays), *damaged)
            content = json.loads(header["content"])
            kind = content["kind"]
            require(kind in kinds, f"{path} is a {kind}", f"give a {' or '.join(kinds)} file")
            graphs = {
                name: Graph(arrays.pop(_GRAPH_PREFIX + name).tobytes(), needs)
                for name, needs in content["graphs"].items()
            }
            return cls(kind, content["description"], arrays, graphs, version)
        except _DAMAGE as error:
            raise OwnwordError(*damaged) from error


def kind_of(path: Path) -> str | None:
    """From the header alone. None for anything but a model file."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return str(json.loads(file.metadata()["content"])["kind"])
    except (OSError, *_DAMAGE):
        return None


def to_float16(weights: Arrays) -> Arrays:
    """It halves a file and rounds far less than running in int8 does."""
    most = np.finfo(np.float16).max  # only a diverging run gets there
    return {name: weight.clip(-most, most).astype(np.float16) for name, weight in weights.items()}


def nested(prefix: str, arrays: Arrays) -> Arrays:
    return {prefix + name: array for name, array in arrays.items()}


def under(prefix: str, arrays: Arrays) -> Arrays:
    """The reverse of `nested`."""
    return {
        name.removeprefix(prefix): array
        for name, array in arrays.items()
        if name.startswith(prefix)
    }


def _checksum(content: str, arrays: Arrays) -> str:
    checksum = zlib.crc32(content.encode())
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{name} {array.dtype} {list(array.shape)}".encode(), checksum)
        checksum = zlib.crc32(array.data, checksum)
    return f"{checksum:08x}"
