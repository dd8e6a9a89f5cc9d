"""The commands' arguments. One that is not given is left out, so defaults live in the API."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, get_args

import ownword
from ownword.classifier.config import ClassifierOptions
from ownword.cli.commands import (
    assistant,
    evaluation,
    language,
    sequences,
    serving,
    speaking,
    speech,
    training,
)
from ownword.language.config import TrainOptions
from ownword.language.embedding import POOLINGS
from ownword.networks.config import CellKind, Pooling
from ownword.responder.config import ResponderOptions
from ownword.runtime.session import Precision
from ownword.text.files import paths_matching
from ownword.text.tokenizers import TokenKind
from ownword.training.options import NetworkOptions


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ownword.OwnwordError(f"{message}; see {self.prog} --help")

    def flag(self, name: str, help: str, **options: Any) -> None:
        self.add_argument(name, action="store_true", help=help, **options)

    def spell(self, name: str, value: str | None) -> str:
        """An option as this command takes it. So no message advises a flag that it would refuse."""
        if name.endswith("()"):
            return f"`ownword {name[:-2]}`"
        for action in self._actions:
            if action.dest == name and (flags := action.option_strings):
                flag = next((each for each in flags if each.startswith("--")), flags[0])
                if action.nargs != 0:
                    return f"{flag} {value}" if value else flag
                if value in (None, str(action.const)):
                    return flag
        raise KeyError(name)


def parse(arguments: list[str]) -> dict[str, Any]:
    """The function to call, under "command", its "parser", and its keyword arguments."""
    parsed, extra = build_parsers()[0].parse_known_args(arguments)
    if extra:
        hint = "" if extra[0].startswith("-") else " (put text with spaces in quotes)"
        parsed.parser.error(f"unexpected {' '.join(extra)}{hint}")
    if "files" in parsed:
        parsed.files = [match for name in parsed.files for match in paths_matching(name)]
    return vars(parsed)


def build_parsers() -> tuple[_Parser, dict[str, _Parser]]:
    """The whole one, and each command's."""
    about = "Learn one person's words and voice, and train language models, on your own computer."
    parser = _Parser(prog="ownword", description=about, suggest_on_error=True)
    parser.add_argument("--version", action="version", version=ownword.__version__)
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(function: Callable[..., None], *parts: Callable[[_Parser], None]) -> None:
        about = function.__doc__
        choice = choices.add_parser(
            function.__name__.replace("_", "-"),
            help=about,
            description=about,
            argument_default=SUPPRESS,
            allow_abbrev=False,
            suggest_on_error=True,
        )
        choice.set_defaults(command=function, parser=choice)
        for add_arguments in parts:
            add_arguments(choice)

    command(serving.serve, _serving, _natural_voice, _recogniser, _large_from)
    command(serving.install, _installing)
    command(serving.doctor, _json)
    command(language.suggest, _typing, _following, _model, _profile, _json)
    command(language.expand, _abbreviating, _following, _model, _profile, _json)
    command(training.personalize, _files, _personalizing, _authorship, _force, _json)
    command(language.learn, _learning, _own_profile, _authorship, _encoding)
    command(language.forget, _forgetting, _own_profile)
    command(speech.transcribe, _transcribing, _voice, _steering, _profile, _base, _json)
    command(
        speech.listen, _listening, _stream, _voice, _steering, _profile, _base, _speaking, _json
    )
    command(assistant.assistant, _assisting, _stream, _voice, _base, _speaking, _json)
    command(training.train_wake, _waking, _rows, _table, _recogniser, _force, _json)
    command(speaking.say, _saying, _speaking, _profile, _force)
    command(speaking.bank, _banking, _own_profile)
    command(speech.phrases, _voice, _profile)
    command(training.enroll, _enrolling, _rows, _table, _base, _force, _json)
    command(training.train, _files, _training, _overrides, _force, _json)
    command(language.generate, _model, _decoding, _json)
    command(language.score, _files, _scoring, _model, _json)
    command(language.export, _exporting, _force)
    command(sequences.embed, _files, _embedding, _model, _force, _json)
    command(training.train_classifier, _labelled, _label_columns, _table, _rows, _force, _json)
    command(sequences.classify, _classifying, _threshold, _hearing, _recogniser, _json)
    command(training.train_responder, _paired, _pair_columns, _table, _force, _json)
    command(sequences.respond, _responding, _search, _json)
    command(evaluation.evaluate, _files, _model, _evaluation, _json)
    command(evaluation.info, _description, _force, _json)
    command(training.demo, _demonstration, _force)
    return parser, choices.choices


def _files(parser: _Parser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="text, .docx, .gz, a folder, or - for input")
    _encoding(parser)


def _encoding(parser: _Parser) -> None:
    parser.add_argument("--encoding", metavar="NAME", help="of the files (default: detected)")


def _model(parser: _Parser) -> None:
    add = parser.add_argument
    add("-m", "--model", type=Path, default=None, help="the model file (default: English)")
    _precision(parser)


def _precision(parser: _Parser) -> None:
    about = "float32 is exact, and slower (default: int8)"
    parser.add_argument("--precision", choices=get_args(Precision), default="int8", help=about)


def _force(parser: _Parser) -> None:
    parser.flag("--force", "replace an existing file")


def _json(parser: _Parser) -> None:
    parser.flag("--json", "print JSON", dest="as_json", default=False)


def _profile(parser: _Parser) -> None:
    parser.add_argument("--profile", default=None, metavar="NAME", help="use what it has learnt")


def _own_profile(parser: _Parser) -> None:
    parser.add_argument("--profile", required=True, metavar="NAME", help="whose words these are")


def _serving(parser: _Parser) -> None:
    add = parser.add_argument
    add("--port", type=int, metavar="P", help="0 takes any free one (default: 8765)")
    add("--profile", metavar="NAME", help="whose words and voice (default: default)")
    about = "serve this model too; may be repeated"
    add("-m", "--model", dest="models", action="append", metavar="[NAME=]MODEL", help=about)
    add("--no-browser", dest="browser", action="store_false", help="only print the address")
    about = "the assistant's own sentences, each with its reply and action"
    add("--sentences", type=Path, metavar="FILE.yaml", help=about)
    about = "also serve Home Assistant, with no authentication (default: off; HOST: 127.0.0.1)"
    add("--wyoming", metavar="[HOST:]PORT", help=about)
    parser.flag("--share-personal", "let the API use and add to the person's words and voice")
    add("--allow-origin", action="append", metavar="ORIGIN", help="admit a web app to the API")
    add("--host", metavar="ADDRESS", help="any but loopback needs a token (default: 127.0.0.1)")
    add(
        "--token",
        help="require this of all (default: OWNWORD_TOKEN, or the profile's key if needed)",
    )


def _installing(parser: _Parser) -> None:
    add = parser.add_argument
    parser.flag("--at-login", "also start it whenever you log in", default=False)
    parser.flag("--undo", "take the launcher away, and keep all personal data", default=False)
    add("--profile", default=None, metavar="NAME", help="whose page it opens (default: default)")
    add("--port", type=int, default=None, metavar="P", help="of that page (default: 8765)")


def _typing(parser: _Parser) -> None:
    add = parser.add_argument
    add("text", nargs="?", default="", metavar="TEXT", help="so far; - answers each line of input")
    add("-k", type=int, default=5, help="how many words (default: 5)")
    parser.flag("--phrase", "print the likely rest of the phrase instead", default=False)


def _abbreviating(parser: _Parser) -> None:
    add = parser.add_argument
    add(
        "initials",
        metavar="INITIALS",
        help='as iwtgtb or "i w t g t bath"; - answers each line of input',
    )
    add("-k", type=int, default=5, help="how many phrases (default: 5)")


def _conversation(parser: _Parser) -> None:
    about = "what was said so far: a turn on each line, the partner's last"
    parser.add_argument("--after", metavar="CONVERSATION", default=None, help=about)


def _following(parser: _Parser) -> None:
    _conversation(parser)
    parser.flag("--swearing", "suggest swear words too")
    _large(parser)


def _large(parser: _Parser) -> None:
    parser.flag("--large", "mix in the large model, which is fetched once (270 MB)")
    _large_from(parser)


def _large_from(parser: _Parser) -> None:
    about = "take the large model from this copy of SmolLM2-135M"
    parser.add_argument("--large-from", type=Path, metavar="FOLDER", help=about)


def _personalizing(parser: _Parser) -> None:
    add = parser.add_argument
    _run(parser, "1, and more for a long text")
    add("--base", type=Path, metavar="MODEL", help="start from this (default: the English model)")
    add("--profile", metavar="NAME", help="leave out the words that it has forgotten")


def _authorship(parser: _Parser) -> None:
    parser.add_argument("--author", metavar="NAME", help="the person's name in a chat or a mail")
    about = "what to do with text that may be someone else's (default: ask)"
    parser.add_argument("--unclear", choices=("ask", "drop", "keep"), help=about)


def _learning(parser: _Parser) -> None:
    parser.add_argument("text", metavar="TEXT", help="a finished message, a file, or - for input")


def _forgetting(parser: _Parser) -> None:
    parser.add_argument("words", nargs="+", metavar="WORD", help="to erase and ban")
    parser.flag("--undo", "allow the words again", default=False)


def _transcribing(parser: _Parser) -> None:
    about = "a recording, a folder, or - for input"
    parser.add_argument("files", nargs="+", metavar="AUDIO", help=about)


def _voice(parser: _Parser) -> None:
    about = "a voice from enroll"
    parser.add_argument("-m", "--model", type=Path, default=None, metavar="VOICE", help=about)


def _listening(parser: _Parser) -> None:
    add = parser.add_argument
    about = "a recording, or - for WAV or raw samples on input (default: the microphone)"
    add("source", nargs="?", type=Path, default=None, metavar="FILE", help=about)
    parser.flag("--repeat", "say each phrase again in a clear voice", default=False)
    about = "type each phrase into the program that has the focus"
    parser.flag("--type", about, dest="types", default=False)
    _conversation(parser)


def _stream(parser: _Parser) -> None:
    add = parser.add_argument
    about = "hear only what follows this wake word, from train-wake"
    add("--wake", type=Path, default=None, metavar="MODEL", help=about)
    about = "the seconds of quiet that end a phrase (default: the voice's own, or 1.2)"
    add("--pause", type=float, metavar="S", help=about)
    add("--rate", type=int, metavar="HZ", help="of raw 16-bit samples on input (default: 16000)")


def _assisting(parser: _Parser) -> None:
    add = parser.add_argument
    about = "your own sentences, each with its reply and action"
    add("sentences", nargs="?", type=Path, default=None, metavar="SENTENCES.yaml", help=about)
    about = (
        "a recording, a file of typed commands, or - for sound on input (default: the microphone)"
    )
    add("--input", dest="source", type=Path, default=None, metavar="FILE", help=about)
    about = "a typed command, or - for each line of input; may be repeated"
    add("--text", dest="texts", action="append", default=None, metavar="TEXT", help=about)
    parser.flag("--silent", "print the replies, and speak nothing", default=False)
    about = "whose voice, wake word and saved phrases (default: default, as on the page)"
    add("--profile", default="default", metavar="NAME", help=about)


def _waking(parser: _Parser) -> None:
    add = parser.add_argument
    about = "a folder with 3 to 10 recordings of it, with or without texts"
    add("recordings", nargs="?", type=Path, default=None, metavar="RECORDINGS", help=about)
    add("--phrase", metavar="TEXT", help="what is said; with no recordings, it is synthesised")
    _run(parser, "2")
    about = "let the sound alone decide, without the recogniser"
    add("--no-second-look", dest="second_look", action="store_false", help=about)


def _hearing(parser: _Parser) -> None:
    about = "hears recordings for a classifier of text (default: the recogniser as published)"
    parser.add_argument("--voice", type=Path, metavar="VOICE", help=about)


def _saying(parser: _Parser) -> None:
    add = parser.add_argument
    add("text", metavar="TEXT", help="- says each line of input")
    about = "save it as .wav, .flac, .mp3, .opus or .aac, and play nothing"
    add("-o", "--output", type=Path, default=None, metavar="FILE", help=about)


def _speaking(parser: _Parser) -> None:
    add = parser.add_argument
    _natural_voice(parser)
    add("--speed", type=float, metavar="X", help="from 0.25 to 4 (default: 1)")
    add("--volume", type=float, metavar="V", help="from 0 to 1 (default: 1)")
    about = 'as Siobhan="shiv awn"; may be repeated'
    add("--pronounce", action="append", metavar="WORD=SOUNDS", help=about)


def _natural_voice(parser: _Parser) -> None:
    about = "speak as ljspeech, john, cori, or a Piper voice's .onnx file (default: ljspeech)"
    parser.add_argument("--voice", metavar="NAME", help=about)


def _banking(parser: _Parser) -> None:
    add = parser.add_argument
    about = "a recording or a folder, named with what is said, or with texts as for enroll"
    add("recordings", type=Path, metavar="RECORDINGS", help=about)
    add("--text", help="what one recording says")


def _base(parser: _Parser) -> None:
    about = "with no other voice, use the starting voice (default: only for listen and enroll)"
    parser.add_argument("--start", action=BooleanOptionalAction, help=about)
    _recogniser(parser)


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
    _run(parser, "to suit the clips")
    add("--base", type=Path, metavar="VOICE", help="start from this (default: the starting voice)")
    parser.flag("--quick", "add up to 20 corrected clips to that voice, in seconds")


def _rows(parser: _Parser) -> None:
    for column in ("speaker", "split"):
        parser.add_argument(
            f"--{column}",
            action="extend",
            type=lambda names: [name.strip() for name in names.split(",")],
            metavar="NAME,...",
            help=f"only the rows with this {column} in the table",
        )


def _evaluation(parser: _Parser) -> None:
    for add_arguments in (_keystrokes, _profile, _rows, _steering, _base):
        add_arguments(parser)
    for add_arguments in (_label_columns, _threshold, _hearing, _pair_columns, _search, _sheet):
        add_arguments(parser)


def _keystrokes(parser: _Parser) -> None:
    parser.flag("--keystrokes", "also count the keys that suggestions save")
    about = "with this share of wrong letters, such as 0.05"
    parser.add_argument("--key-errors", type=float, metavar="P", help=about)
    parser.flag("--scanning", "also count the steps and presses of one switch, in each layout")
    about = "with this share of presses a step early or late, such as 0.05"
    parser.add_argument("--mistimed", type=float, metavar="P", help=about)
    _large(parser)


def _training(parser: _Parser) -> None:
    add = parser.add_argument
    _network(parser, TrainOptions)
    about = "fine-tune this, or english for the bundled model (default: start from nothing)"
    add("--base", type=Path, metavar="MODEL", help=about)
    add("--valid", type=Path, metavar="FILE", help="validate on this, not on a held-out 5%%")
    add("--words", type=Path, metavar="FILE", help="the words to suggest (default: the text's)")
    layout = parser.add_mutually_exclusive_group()
    for name, meaning in [("lines", "each line is an example"), ("stream", "lines run on")]:
        layout.add_argument(
            f"--{name}", dest="layout", action="store_const", const=name, help=meaning
        )


def _run(parser: _Parser, minutes: str) -> None:
    add = parser.add_argument
    about = "the file to save (default: the input's name, with .ownword)"
    add("-o", "--output", type=Path, metavar="MODEL", help=about)
    add("--minutes", type=float, metavar="M", help=f"the most to take in all (default: {minutes})")
    add("--seed", type=int, metavar="S", help="makes a run repeatable, unless the clock ends it")
    parser.flag("--resume", "continue an interrupted run")
    about = "cpu, cuda, or one GPU such as cuda:1 (default: a GPU if there is one)"
    add("--device", metavar="NAME", help=about)


def _network(parser: _Parser, defaults: type[NetworkOptions]) -> None:
    add = parser.add_argument
    _run(parser, f"{defaults.minutes:g}")
    add("--epochs", type=int, metavar="N", help="make this many passes, however long they take")
    add("--cell", choices=get_args(CellKind), help="the recurrent cell (default: lstm)")
    add("--tokens", choices=get_args(TokenKind), help="what a text is cut into (default: subword)")


def _shared_overrides(parser: _Parser) -> Callable[..., object]:
    """Returns what adds more of them."""
    add = parser.add_argument_group("overrides, chosen for you by default").add_argument
    add("--hidden", type=int, metavar="N", help="units in each recurrent layer")
    add("--dropout", type=float, metavar="P", help="from 0 up to 1")
    add("--learning-rate", type=float, metavar="R", help="the peak rate")
    return add


def _overrides(parser: _Parser) -> None:
    add = _shared_overrides(parser)
    add("--layers", type=int, metavar="N", help="recurrent layers")
    add("--embedding", type=int, metavar="N", help="numbers for each token")
    add("--vocabulary", type=int, metavar="N", help="the most tokens to know")
    add("--batch", type=int, metavar="N", help="sequences in each step")
    add("--unroll", type=int, metavar="N", help="tokens that the gradient reaches back")


def _decoding(parser: _Parser) -> None:
    add = parser.add_argument
    add("prompt", nargs="?", default="", metavar="PROMPT", help="it may end in mid-word")
    add("-n", "--count", type=int, default=1, help="how many samples")
    add("--max-tokens", type=int, metavar="N", help="the most to add (default: 200)")
    add("--temperature", type=float, metavar="T", help="lower is safer (default: 1)")
    add("--top-k", type=int, metavar="K", help="draw from the K likeliest tokens")
    add("--top-p", type=float, metavar="P", help="draw from the likeliest that add up to P")
    _search(parser)
    add("--seed", type=int, metavar="S", help="makes sampling repeatable")
    add("--stop", action="append", metavar="TEXT", help="end before this; may be repeated")
    about = "above 1 discourages recent tokens, such as 1.2 (default: 1)"
    add("--repetition-penalty", type=float, metavar="X", help=about)


def _scoring(parser: _Parser) -> None:
    add = parser.add_argument
    add("--prompt", default="", metavar="TEXT", help="score each line as what follows this")
    about = "leave out the line's end, as for an unfinished sentence"
    add("--no-end", dest="end", action="store_false", default=True, help=about)
    about = "also give each token's log-probability"
    parser.flag("--each-token", about, default=False)


def _exporting(parser: _Parser) -> None:
    add = parser.add_argument
    add("-m", "--model", type=Path, default=None, help="a language model (default: English)")
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help="for the two files")


def _search(parser: _Parser) -> None:
    parser.flag("--greedy", "always take the likeliest token")
    parser.add_argument("--beam", type=int, metavar="K", help="search with a beam of this width")


def _embedding(parser: _Parser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, default=None, metavar="OUT.npy", help="a row for each input")
    add(
        "--pooling",
        choices=POOLINGS,
        help="of a language model's states (default: weighted; for English, the sentence encoder)",
    )
    _columns(parser, "input")
    _sheet(parser)


def _labelled(parser: _Parser) -> None:
    add = parser.add_argument
    about = "with text and label, or file_name and label; a folder for each label; or a .yaml file"
    add("examples", type=Path, metavar="TABLE", help=about)
    _network(parser, ClassifierOptions)
    add(
        "--base", type=Path, metavar="MODEL", help="start from this (default: English, if it suits)"
    )
    parser.flag("--from-scratch", "start from no language model")
    override = _shared_overrides(parser)
    override("--pooling", choices=get_args(Pooling), help="of the states into one vector")
    override("--bidirectional", action="store_true", help="read both ways")
    override("--one-way", dest="bidirectional", action="store_false", help="read onward only")


def _classifying(parser: _Parser) -> None:
    add = parser.add_argument
    about = "a text, a file of lines, a table, a recording, a folder of them, or - for input"
    add("inputs", nargs="+", metavar="INPUT", help=about)
    add("-m", "--model", type=Path, required=True, help="from train-classifier")
    _columns(parser, "input")
    _table(parser)


def _threshold(parser: _Parser) -> None:
    about = "the least fit to accept, from 0 (everything) to 1 (default: the model's)"
    parser.add_argument("--threshold", type=float, metavar="F", help=about)


def _paired(parser: _Parser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="SOURCE", help="a request on each line, or a table of pairs")
    add("target", type=Path, nargs="?", default=None, metavar="TARGET", help="their replies")
    _network(parser, ResponderOptions)
    _shared_overrides(parser)("--layers", type=int, metavar="N", help="of encoder and of decoder")


def _responding(parser: _Parser) -> None:
    add = parser.add_argument
    add(
        "text",
        metavar="TEXT",
        help="a request, a file or table of them, or - for each line of input",
    )
    _columns(parser, "source")
    _table(parser)
    add("-m", "--model", type=Path, required=True, help="from train-responder")
    _precision(parser)
    add("--max-tokens", type=int, metavar="N", help="the most to write (default: to suit)")


def _label_columns(parser: _Parser) -> None:
    _columns(parser, "input", "label")


def _pair_columns(parser: _Parser) -> None:
    _columns(parser, "source", "target")


def _columns(parser: _Parser, *names: str) -> None:
    for name in names:
        parser.add_argument(f"--{name}-column", metavar="COLUMN", help="its heading or its number")


def _sheet(parser: _Parser) -> None:
    parser.add_argument("--sheet", metavar="NAME", help="of a workbook with several")


def _table(parser: _Parser) -> None:
    _sheet(parser)
    _encoding(parser)


def _description(parser: _Parser) -> None:
    add = parser.add_argument
    add(
        "model",
        nargs="?",
        type=Path,
        default=None,
        metavar="MODEL",
        help="a model file (default: English)",
    )
    about = "draw the learning curves as .png, .svg or .pdf (default: MODEL's name with .png)"
    add("--plot", nargs="?", const="", metavar="IMAGE", help=about)


def _demonstration(parser: _Parser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="MODEL", help="keep the model here")
    add("--minutes", type=float, default=1 / 3, metavar="M", help="take this long instead")
