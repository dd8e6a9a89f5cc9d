"""The commands of a language model."""

from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any, Unpack

from ownword.api import load_language
from ownword.cli.output import flush, note, show, show_json
from ownword.cli.piped import in_batches, names_file, piped_lines
from ownword.language.generation import DecodingOptions
from ownword.language.model import LanguageModel
from ownword.profile.store import Profile
from ownword.runtime.session import Precision
from ownword.text.files import lines_of, parts_of
from ownword.text.words import WORD

_SCORED_AT_ONCE = 100_000  # lines; the more there are, the more of them begin alike


def suggest(
    text: str,
    k: int,
    phrase: bool,
    model: Path | None,
    precision: Precision,
    profile: str | None,
    as_json: bool,
    after: str | None,
    **options: Any,
) -> None:
    """Suggest whole words for the text so far."""
    session = load_language(model, precision, profile, **options).session()
    is_piped = text == "-"
    for typed in chain.from_iterable(piped_lines()) if is_piped else [text]:
        words = session.suggestions(typed, k, after)
        rest = session.phrase(typed, after) if phrase or as_json else None
        if as_json:
            listed = [asdict(word) for word in words]
            show_json({"text": typed, "suggestions": listed, "phrase": rest and asdict(rest)})
        elif phrase:
            show(rest.word if rest else "")
        elif words or is_piped:
            show((" " if is_piped else "\n").join(found.word for found in words))
        flush()


def expand(
    initials: str,
    k: int,
    model: Path | None,
    precision: Precision,
    profile: str | None,
    as_json: bool,
    after: str | None,
    **options: Any,
) -> None:
    """Suggest whole phrases from the first letter of each word."""
    session = load_language(model, precision, profile, **options).session()
    is_piped = initials == "-"
    for typed in chain.from_iterable(piped_lines()) if is_piped else [initials]:
        phrases = [] if is_piped and not WORD.search(typed) else session.expand(typed, k, after)
        if as_json:
            show_json({"initials": typed, "phrases": phrases})
        else:
            show(("\t" if is_piped else "\n").join(phrases))
        flush()


def learn(text: str, profile: str, encoding: str | None = None, **whose: Any) -> None:
    """Add the words of a message, or of a file, to a profile."""
    from ownword.profile.learning import learn_file, learn_message
    from ownword.text.authorship import Authorship  # its readers would slow every command's start

    if text == "-" or names_file(text, may_have_spaces=True):
        note(str(learn_file(Profile(profile), Path(text), encoding, Authorship(**whose))))
    else:
        whose.setdefault("unclear", "drop")
        if (learnt := learn_message(Profile(profile), text, None, Authorship(**whose))).left_out:
            note(str(learnt))


def forget(words: list[str], undo: bool, profile: str) -> None:
    """Erase words from a profile, and never suggest them again."""
    from ownword.profile.erasing import erase_words
    from ownword.profile.person import Person

    person = Person(profile)
    if undo:
        for word in words:
            person.profile.allow(word)
    else:
        erase_words(person, words)


def generate(
    model: Path | None,
    precision: Precision,
    prompt: str,
    count: int,
    as_json: bool,
    **options: Unpack[DecodingOptions],
) -> None:
    """Write text, from a prompt or from nothing."""
    loaded = LanguageModel.load(model, precision)
    if count == 1 and not as_json:
        for piece in loaded.stream(prompt, **options):
            show(piece, end="")
        show("")
        return
    for index, text in enumerate(loaded.generate(prompt, n=count, **options)):
        if as_json:
            show_json({"text": text})
        else:
            show(f"---\n{text}" if index and loaded.layout == "stream" else text)


def score(
    files: list[Path],
    model: Path | None,
    precision: Precision,
    as_json: bool,
    prompt: str,
    end: bool,
    each_token: bool,
    encoding: str | None = None,
) -> None:
    """Print each line's log-probability in nats. Higher is likelier."""
    loaded = LanguageModel.load(model, precision)
    every = (line for part in parts_of(files, None, encoding) for line in lines_of(part))
    for lines in in_batches(every, _SCORED_AT_ONCE):
        for line, logprob in zip(lines, loaded.score(lines, prompt=prompt, end=end), strict=True):
            tokens = loaded.token_logprobs(line, prompt=prompt, end=end) if each_token else []
            if as_json:
                show_json(
                    {"text": line, "logprob": logprob} | ({"tokens": tokens} if each_token else {})
                )
            else:
                parts = "".join(f"\n  {nats:.4f}\t{token!r}" for token, nats in tokens)
                show(f"{logprob:.4f}\t{line}{parts}")


def export(model: Path | None, output: Path, force: bool = False) -> None:
    """Write a language model as model.onnx and tokenizer.json, for other programs."""
    loaded = LanguageModel.load(model)
    loaded.export(output, force=force)
    remark = " They hold private text." * bool(loaded.personal)
    note(f"Wrote model.onnx and tokenizer.json in {output}.{remark}")
