"""A language of whistles, and a tiny Parakeet that is trained to hear it."""

import wave
from random import Random

import numpy as np
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import ParakeetForTDT, ParakeetTDTConfig

from ownword.audio.mel import RATE, log_mel
from ownword.networks.transducer import log_likelihood

PITCHES = {"red": 400, "green": 900, "blue": 1800, "black": 3400}
OTHER_TOKENS = ["▁", ".", "▁Yeah", "<unk>", "▁да", "<|ru|>"]
TOKENS = [f"▁{form}" for word in PITCHES for form in (word, word.title())] + OTHER_TOKENS
BANDS = 16


def whistled(text, shift=1.0, pause=0.14, seed=0):
    """Each word is a tone, and `shift` moves them all, as an accent would."""
    rng = np.random.default_rng(seed)
    parts = [np.zeros(int(0.1 * RATE))]
    for word in text.lower().rstrip(".").split():
        time = np.arange(int(rng.uniform(0.2, 0.3) * RATE)) / RATE
        tone = np.sin(2 * np.pi * PITCHES[word] * shift * rng.uniform(0.97, 1.03) * time)
        parts += [0.3 * tone * np.hanning(len(time)), np.zeros(int(pause * RATE))]
    sound = np.concatenate(parts)
    return (sound + 0.002 * rng.standard_normal(len(sound))).astype(np.float32)


def hummed(seconds, seed=0):
    """With a voice's pitch and harmonics, and half a second of quiet on each side."""
    time = np.arange(int(seconds * RATE)) / RATE
    voice = sum(0.05 * np.sin(2 * np.pi * 130 * harmonic * time) for harmonic in range(1, 9))
    sound = np.pad(voice, RATE // 2)
    return (sound + np.random.default_rng(seed).normal(0, 0.002, len(sound))).astype(np.float32)


def texts(count, seed=0):
    rng = Random(seed)
    return [" ".join(rng.sample(list(PITCHES), rng.randint(1, 4))) for _ in range(count)]


def written(text):
    return text.capitalize() + "."


def save_wav(path, sound):
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((sound.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return path


def save_clips(folder, lines, shift=1.0):
    for index, text in enumerate(lines):
        save_wav(folder / f"{index}.wav", whistled(text, shift, seed=index))
        (folder / f"{index}.txt").write_text(text, encoding="utf-8")
    return folder


def tiny_parakeet(folder, seed=0, steps=0):
    """Saved as the published one is, after so many steps of training."""
    torch.manual_seed(seed)
    encoder = {
        "hidden_size": 48,
        "intermediate_size": 80,
        "num_hidden_layers": 2,
        "num_attention_heads": 3,
        "num_mel_bins": BANDS,
        "subsampling_conv_channels": 12,
        "conv_kernel_size": 5,
        "attention_bias": False,
        "convolution_bias": False,
        "scale_input": False,
        "initializer_range": 0.2,
    }
    config = ParakeetTDTConfig(
        encoder_config=encoder,
        vocab_size=len(TOKENS) + 1,
        blank_token_id=len(TOKENS),
        decoder_hidden_size=40,
    )
    model = ParakeetForTDT(config).eval()
    for name, values in model.state_dict().items():  # so that none can be mislaid unnoticed
        if "norm" in name and values.is_floating_point():
            values += 0.2 * torch.rand_like(values)
    tokenizer = Tokenizer(models.WordLevel({token: id for id, token in enumerate(TOKENS)}, "<unk>"))
    parts = [pre_tokenizers.Metaspace(), pre_tokenizers.Split(".", "isolated")]
    tokenizer.pre_tokenizer, tokenizer.decoder = (
        pre_tokenizers.Sequence(parts),
        decoders.Metaspace(),
    )
    _train(model, tokenizer, steps)
    model.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return model


def _amid_quiet(sound, rng):
    """A microphone opens early and closes late. Untaught, the model would guess at that quiet."""
    before, after = rng.integers(0.3 * RATE, size=2) * (rng.random(2) < 0.7)
    quiet = 0.002 * rng.standard_normal(before + after, np.float32)
    return np.concatenate([quiet[:before], sound, quiet[before:]])


def _train(model, tokenizer, steps):
    optimizer = torch.optim.Adam(model.parameters())
    blank, pad = len(TOKENS), torch.nn.utils.rnn.pad_sequence
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = 3e-3 * min(1, 2 * (1 - step / steps))
        lines, pause = texts(6, seed=1000 + step), Random(step).choice([0.14, 0.14, 0.3, 0.6])
        rng = np.random.default_rng(step)
        sounds = [_amid_quiet(whistled(text, pause=pause, seed=step), rng) for text in lines]
        frames = [torch.from_numpy(log_mel(sound, BANDS)) for sound in sounds]
        ids = [torch.tensor([blank, *tokenizer.encode(written(text)).ids]) for text in lines]
        logits = model(
            input_features=pad(frames, batch_first=True),
            attention_mask=pad([torch.ones(len(clip)) for clip in frames], batch_first=True),
            decoder_input_ids=pad(ids, batch_first=True),
        ).logits
        loss = 0
        for grid, clip, text in zip(logits, frames, ids, strict=True):
            grid = grid[: -(-len(clip) // 8), : len(text)]
            tokens, durations = grid[..., :-5].log_softmax(-1), grid[..., -5:].log_softmax(-1)
            wanted = tokens[:, range(len(text)), text.roll(-1)]
            loss = loss - log_likelihood(tokens[..., blank], wanted, durations)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
