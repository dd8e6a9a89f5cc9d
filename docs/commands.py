"""Write commands.md from the command's own parser.

python docs/commands.py
"""

from pathlib import Path

from ownword.cli.arguments import build_parsers

_INTRODUCTION = """\
# Commands

`ownword COMMAND --help` prints the same as this page, which `python docs/commands.py` makes from
the parser.

Results go to standard output, in UTF-8, and notes to standard error. `--json` prints one object a
line, with other scripts escaped. A mistake gives one line and exit status 2, and Ctrl-C gives 130.
"""
_PAGES = {
    "page.md": "serve",
    "installing.md": "install doctor",
    "exporting.md": "export",
    "suggesting.md": "suggest expand",
    "personal.md": "personalize learn forget",
    "transcribing.md": "transcribe",
    "listening.md": "listen",
    "assistant.md": "assistant",
    "wake.md": "train-wake",
    "speaking.md": "say bank",
    "enrolling.md": "phrases enroll",
    "training.md": "train demo",
    "using.md": "generate score evaluate info",
    "classifying.md": "embed train-classifier classify",
    "responding.md": "train-responder respond",
}


def page():
    commands = build_parsers()[1]
    contents = " · ".join(f"[`{name}`](#{name})" for name in commands)
    return "\n".join(
        [_INTRODUCTION, contents + "\n", *map(_section, commands, commands.values(), strict=True)]
    )


def _section(name, parser):
    (topic,) = [topic for topic, names in _PAGES.items() if name in names.split()]
    text = f"## {name}\n\n{parser.description} [More]({topic}).\n"
    actions = sorted(parser._actions[1:], key=lambda action: bool(action.option_strings))
    rows = "".join(f"| `{_usage(each)}` | {_meaning(each)} |\n" for each in actions)
    return text + (f"\n| Argument | Meaning |\n|---|---|\n{rows}" if rows else "")


def _usage(action):
    value = "\\|".join(action.choices or [action.metavar or action.dest.upper()])
    value = {0: "", "?": f"[{value}]", "+": f"{value}..."}.get(action.nargs, value)
    return f"{', '.join(action.option_strings)} {value}".strip()


def _meaning(action):
    return action.help % () + " (required)" * bool(action.required and action.option_strings)


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), encoding="utf-8")
