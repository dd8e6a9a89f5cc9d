"""The commands' arguments. One that is not given is left out, so defaults live in the API."""

import os
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Callable
from glob import glob
from pathlib import Path
from typing import Any, NoReturn, get_args

import ownword
from ownword.cli import commands
from ownword.inputs.tokenizers import TokenKind
from ownword.networks.settings import CellKind
from ownword.runtime.session import Precision


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ownword.OwnwordError(f"{message}; see {self.prog} --help")

    def flag(self, name: str, help: str, **options: Any) -> None:
        self.add_argument(name, action="store_true", help=help, **options)


def parse(arguments: list[str]) -> dict[str, Any]:
    """The function to call, under "command", and its keyword arguments."""
    about = "Learn one person's words and voice, and train language models, on your own computer."
    parser = _Parser(prog="ownword", description=about)
    parser.add_argument("--version", action="version", version=ownword.__version__)
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(function: Callable[..., None], *parts: Callable[[_Parser], None]) -> None:
        about = function.__doc__
        choice = choices.add_parser(
            function.__name__,
            help=about,
            description=about,
            argument_default=SUPPRESS,
            allow_abbrev=False,
        )
        choice.set_defaults(command=function)
        for add_arguments in parts:
            add_arguments(choice)

    command(commands.suggest, _typing, _model, _profile, _json)
    command(commands.personalize, _files, _personalizing, _force, _json)
    command(commands.learn, _learning, _own_profile)
    command(commands.forget, _forgetting, _own_profile)
    command(commands.transcribe, _transcribing, _steering, _profile, _recogniser, _json)
    command(commands.phrases)
    command(commands.enroll, _enrolling, _rows, _recogniser, _force, _json)
    command(commands.train, _files, _training, _overrides, _force, _json)
    command(commands.generate, _model, _decoding, _json)
    command(commands.score, _files, _model, _json)
    command(commands.evaluate, _files, _model, _keystrokes, _profile, _speech_evaluation, _json)
    command(commands.info, _description, _force, _json)
    command(commands.demo, _demonstration, _force)
    parsed, extra = parser.parse_known_args(arguments)
    if extra:
        hint = "" if extra[0].startswith("-") else " (put text with spaces in quotes)"
        choices.choices[parsed.command.__name__].error(f"unexpected {' '.join(extra)}{hint}")
    if "files" in parsed:
        parsed.files = [match for name in parsed.files for match in _expand(name)]
    return vars(parsed)


def _expand(name: str) -> list[Path]:
    """Windows shells leave wildcards to the program."""
    matches = [] if os.path.exists(name) else sorted(glob(name))
    return [Path(match) for match in matches or [name]]


def _files(parser: _Parser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="text, .gz, a folder, or - for input")
    add("--encoding", metavar="NAME", help="the files' encoding (default: detected)")


def _model(parser: _Parser) -> None:
    add = parser.add_argument
    add("-m", "--model", type=Path, default=None, help="(default: the English model)")
    add("--precision", choices=get_args(Precision), default="int8", help="(default: int8)")


def _force(parser: _Parser) -> None:
    parser.flag("--force", "replace an existing file")


def _json(parser: _Parser) -> None:
    parser.flag("--json", "print JSON", dest="as_json", default=False)


def _profile(parser: _Parser) -> None:
    parser.add_argument("--profile", default=None, metavar="NAME", help="use what it has learnt")


def _own_profile(parser: _Parser) -> None:
    parser.add_argument("--profile", required=True, metavar="NAME", help="whose words these are")


def _typing(parser: _Parser) -> None:
    add = parser.add_argument
    add("text", nargs="?", default="", metavar="TEXT", help="so far; - answers each line of input")
    add("-k", type=int, default=5, help="how many words (default: 5)")
    parser.flag("--phrase", "print the likely rest of the phrase instead", default=False)


def _personalizing(parser: _Parser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="MODEL", help="(default: FILE's name with .ownword)")
    add("--base", type=Path, metavar="MODEL", help="start from this (default: the English model)")
    add("--author", metavar="NAME", help="whose messages to take from a WhatsApp export")
    add("--profile", metavar="NAME", help="leave out the words that it has forgotten")
    add("--minutes", type=float, metavar="M", help="the most to take (default: 1, more if long)")
    add("--seed", type=int, metavar="S", help="for the order of training")


def _learning(parser: _Parser) -> None:
    parser.add_argument("text", metavar="TEXT", help="a finished message, or - for input")


def _forgetting(parser: _Parser) -> None:
    parser.add_argument("words", nargs="+", metavar="WORD")
    parser.flag("--undo", "allow the words again", default=False)


def _transcribing(parser: _Parser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="AUDIO", help="a recording, a folder, or - for input")
    add("-m", "--model", type=Path, default=None, metavar="VOICE", help="(default: unadapted)")


def _steering(parser: _Parser) -> None:
    about = "listen for the words of this language model, or of this list of names and phrases"
    parser.add_argument("--words", type=Path, metavar="FILE", help=about)


def _recogniser(parser: _Parser) -> None:
    about = "a copy of the base recogniser (default: download it once)"
    parser.add_argument("--recogniser", "--recognizer", type=Path, metavar="FOLDER", help=about)


def _enrolling(parser: _Parser) -> None:
    add = parser.add_argument
    about = "a folder with a metadata.csv, or with a .txt beside each recording"
    add("recordings", type=Path, metavar="RECORDINGS", help=about)
    add("-o", "--output", type=Path, metavar="VOICE", help="(default: its name with .ownword)")
    add("--base", type=Path, metavar="VOICE", help="start from this, such as a group's voice")
    add("--minutes", type=float, metavar="M", help="the most to take (default: to suit the clips)")
    add("--seed", type=int, metavar="S", help="without --minutes, makes the run repeatable")
    parser.flag("--resume", "continue an interrupted run")


def _rows(parser: _Parser) -> None:
    for column in ("speaker", "split"):
        parser.add_argument(
            f"--{column}",
            action="extend",
            type=lambda names: [name.strip() for name in names.split(",")],
            metavar="NAME,...",
            help=f"only the recordings with this {column} in metadata.csv",
        )


def _speech_evaluation(parser: _Parser) -> None:
    for add_arguments in (_rows, _steering, _recogniser):
        add_arguments(parser)


def _keystrokes(parser: _Parser) -> None:
    parser.flag("--keystrokes", "also count the keys that suggestions save", default=False)
    about = "with this share of wrong letters, such as 0.05"
    parser.add_argument("--key-errors", type=float, default=None, metavar="P", help=about)


def _training(parser: _Parser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="MODEL", help="(default: FILE's name with .ownword)")
    add("--valid", type=Path, metavar="FILE", help="validate on this, not on a held-out 5%%")
    add("--words", type=Path, metavar="FILE", help="the words to suggest (default: the text's)")
    add("--cell", choices=get_args(CellKind), help="(default: lstm)")
    add("--tokens", choices=get_args(TokenKind), help="(default: subword)")
    layout = parser.add_mutually_exclusive_group()
    for name, meaning in [("lines", "each line is an example"), ("stream", "lines run on")]:
        layout.add_argument(
            f"--{name}", dest="layout", action="store_const", const=name, help=meaning
        )
    add(
        "--minutes", type=float, metavar="M", help="the most that the command may take (default: 2)"
    )
    add("--epochs", type=int, metavar="N", help="make this many passes, however long they take")
    add("--seed", type=int, metavar="S", help="with --epochs, makes the run repeatable")
    parser.flag("--resume", "continue an interrupted run")


def _overrides(parser: _Parser) -> None:
    add = parser.add_argument_group("overrides, chosen for you by default").add_argument
    add("--hidden", type=int, metavar="N", help="units in each recurrent layer")
    add("--layers", type=int, metavar="N", help="recurrent layers")
    add("--embedding", type=int, metavar="N", help="numbers for each token")
    add("--vocabulary", type=int, metavar="N", help="the most tokens to know")
    add("--batch", type=int, metavar="N", help="sequences in each step")
    add("--unroll", type=int, metavar="N", help="tokens that the gradient reaches back")
    add("--dropout", type=float, metavar="P", help="from 0 up to 1")
    add("--learning-rate", type=float, metavar="R", help="the peak rate")


def _decoding(parser: _Parser) -> None:
    add = parser.add_argument
    add("prompt", nargs="?", default="", metavar="PROMPT", help="it may end in mid-word")
    add("-n", "--count", type=int, default=1, help="how many samples")
    add("--max-tokens", type=int, metavar="N", help="the most to add (default: 200)")
    add("--temperature", type=float, metavar="T", help="lower is safer (default: 1)")
    add("--top-k", type=int, metavar="K", help="draw from the K likeliest tokens")
    add("--top-p", type=float, metavar="P", help="draw from the likeliest that add up to P")
    parser.flag("--greedy", "always take the likeliest token")
    add("--beam", type=int, metavar="K", help="search with a beam of this width")
    add("--seed", type=int, metavar="S", help="makes sampling repeatable")


def _description(parser: _Parser) -> None:
    add = parser.add_argument
    add("model", nargs="?", type=Path, default=None, metavar="MODEL", help="(default: English)")
    about = "draw the learning curves as .png, .svg or .pdf (default: MODEL's name with .png)"
    add("--plot", nargs="?", const="", metavar="IMAGE", help=about)


def _demonstration(parser: _Parser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="MODEL", help="keep the model here")
    add("--minutes", type=float, default=1 / 3, metavar="M", help="take this long instead")
