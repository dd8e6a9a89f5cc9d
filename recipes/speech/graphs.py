"""Export the published recogniser's graphs into the package, after its network has changed.

python recipes/speech/graphs.py
"""

from dataclasses import asdict

from ownword.modelfile import ModelFile
from ownword.networks.config import TransducerShape
from ownword.voice.base import BaseRecogniser
from ownword.voice.convert import GRAPHS
from ownword.voice.graphs import exported

if __name__ == "__main__":
    shape = TransducerShape(**BaseRecogniser.find(None).read().description["shape"])
    ModelFile("graphs", asdict(shape), {}, exported(shape)).write(GRAPHS)
    GRAPHS.chmod(0o644)
