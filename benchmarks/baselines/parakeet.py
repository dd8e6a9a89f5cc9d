"""The same recogniser through transformers' `generate`, barred from other languages as ours is.

python benchmarks/baselines/parakeet.py RECORDING    transcribes one, from a cold start
"""

import sys
import warnings

import torch
from transformers import AutoProcessor, ParakeetForTDT

from ownword.audio.files import read_sound
from ownword.training.device import CPU, has_bfloat16
from ownword.voice.base import PUBLISHED, REVISION, BaseRecogniser
from ownword.voice.parakeet import Checkpoint

warnings.filterwarnings("ignore", module="transformers")


class Parakeet:
    def __init__(self):
        self.dtype = torch.bfloat16 if has_bfloat16(CPU) else torch.float32
        self.processor = AutoProcessor.from_pretrained(PUBLISHED.name, revision=REVISION)
        self.model = ParakeetForTDT.from_pretrained(
            PUBLISHED.name, revision=REVISION, dtype=self.dtype
        )
        english = set(Checkpoint(BaseRecogniser.fetch()).tokens)
        vocabulary = self.processor.tokenizer.get_vocab()
        blank = self.model.config.blank_token_id
        others = [id for token, id in vocabulary.items() if token not in english and id < blank]
        self.model.joint.head.bias.data[others] = -1e4

    @torch.inference_mode()
    def transcribe(self, paths, batch=1):
        """Clips of like length share a batch."""
        sounds, texts = {path: read_sound(path, 60) for path in paths}, {}
        order = sorted(paths, key=lambda path: len(sounds[path]))
        for start in range(0, len(order), batch):
            some = order[start : start + batch]
            inputs = self.processor([sounds[path] for path in some], sampling_rate=16_000)
            output = self.model.generate(**inputs.to(self.dtype), return_dict_in_generate=True)
            heard = self.processor.batch_decode(output.sequences, skip_special_tokens=True)
            texts.update(zip(some, heard, strict=True))
        return [texts[path] for path in paths]


if __name__ == "__main__":
    print(*Parakeet().transcribe(sys.argv[1:]), sep="\n")
