"""The commands that use a trained model."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import ownword
from ownword.cli.describe import evaluation_rows, model_rows
from ownword.cli.output import note, show, show_json, show_table
from ownword.errors import require
from ownword.inputs.text import gather, lines_of
from ownword.language.model import DecodingOptions
from ownword.runtime.session import Precision

Files = Annotated[
    list[Path], Argument(metavar="FILE...", help="Text files, .gz files, folders, or - for input.")
]
Model = Annotated[Path, Option("--model", "-m", help="The model file.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Force = Annotated[bool, Option("--force", help="Replace an existing file.")]
Encoding = Annotated[str | None, Option(help="The files' encoding.", show_default="detected")]
Arithmetic = Annotated[Precision, Option(help="float32 is slower, and exact.")]


def generate(
    model: Model,
    prompt: Annotated[str, Argument(help="Text to continue. It may end in mid-word.")] = "",
    count: Annotated[int, Option("--count", "-n", help="How many samples.")] = 1,
    max_tokens: Annotated[int, Option(help="The longest continuation.")] = 200,
    temperature: Annotated[float | None, Option(help="Lower is safer.", show_default="1")] = None,
    top_k: Annotated[int | None, Option(help="Draw from the K likeliest tokens.")] = None,
    top_p: Annotated[float | None, Option(help="Draw from the likeliest with this mass.")] = None,
    greedy: Annotated[bool, Option("--greedy", help="Always take the likeliest token.")] = False,
    beam: Annotated[int | None, Option(help="Search with a beam of this width.")] = None,
    seed: Annotated[int | None, Option(help="Makes sampling repeatable.")] = None,
    precision: Arithmetic = "int8",
    as_json: AsJson = False,
) -> None:
    """Write text, from a prompt or from nothing."""
    loaded = ownword.load(model, precision)
    options = DecodingOptions(
        max_tokens=max_tokens,
        temperature=temperature,
        top_k=top_k,
        top_p=top_p,
        greedy=greedy,
        beam=beam,
        seed=seed,
    )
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
    files: Files,
    model: Model,
    encoding: Encoding = None,
    precision: Arithmetic = "int8",
    as_json: AsJson = False,
) -> None:
    """Print each line's log-probability in nats. Higher is likelier."""
    loaded = ownword.load(model, precision)
    lines = lines_of(gather(files, None, encoding))
    for line, logprob in zip(lines, loaded.score(lines), strict=True):
        if as_json:
            show_json({"text": line, "logprob": logprob})
        else:
            show(f"{logprob:.4f}\t{line}")


def evaluate(
    files: Files,
    model: Model,
    encoding: Encoding = None,
    precision: Arithmetic = "int8",
    as_json: AsJson = False,
) -> None:
    """Measure how well a model predicts a text."""
    loaded = ownword.load(model, precision)
    result = loaded.evaluate(files, encoding=encoding)
    if as_json:
        show_json(asdict(result))
    else:
        show_table(evaluation_rows(result, loaded))


def info(
    model: Annotated[Path, Argument(help="The model file.")],
    plot: Annotated[bool, Option("--plot", help="Draw the learning curves.")] = False,
    image: Annotated[
        Path | None,
        Argument(help="Where --plot draws: .png, .svg or .pdf.", show_default="MODEL's name, .png"),
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Describe a model and its training."""
    require(plot or not image, f"{image} is one argument too many; add --plot to draw to it")
    loaded = ownword.load(model)
    if plot:
        image = image or Path(model.stem + ".png")
        loaded.plot(image, force=force)
        note(f"Drew the learning curves in {image}.")
    if as_json:
        show_json(loaded.info())
    else:
        show_table(model_rows(loaded))
