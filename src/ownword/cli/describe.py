"""Figures in words, for people."""

from ownword import (
    Accuracy,
    Classifier,
    Evaluation,
    ExampleReport,
    Keystrokes,
    LanguageModel,
    ReplyScores,
    Responder,
    ScanCost,
    TrainingReport,
    Voice,
    WakeErrors,
    WakeWord,
    WordErrors,
)
from ownword.api import AnyModel
from ownword.language.copying import STRETCH
from ownword.training.report import Report

_WORST_CLIPS = _COMMONEST_CONFUSIONS = _LABELS_SHOWN = 10
_FEWEST_RELIABLE = 100  # held-out examples


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes}:{seconds:02}"


def _epochs(count: float) -> str:
    return f"{count:.1f} epochs" if count >= 1 else f"{count:.2g} epochs"


def _run(data: str, report: Report) -> str:
    ending = "" if report.finished else "; interrupted"
    return f"{data} in {duration(report.seconds)}, seed {report.seed}{ending}"


def rows_of(model: AnyModel) -> dict[str, str]:
    if isinstance(model, Classifier):
        return _classifier_rows(model)
    if isinstance(model, WakeWord):
        return _wake_rows(model)
    if isinstance(model, Responder):
        return _responder_rows(model)
    return _voice_rows(model) if isinstance(model, Voice) else model_rows(model)


def evaluation_rows(result: Evaluation, model: LanguageModel) -> dict[str, str]:
    unit = model.tokenizer.kind
    return {
        "text": f"{result.tokens:,} tokens, {result.characters:,} characters",
        "loss": f"{result.nats_per_token:.4f} nats per {unit}",
        "perplexity": f"{result.perplexity:,.2f} per {unit}",
        "bits per character": f"{result.bits_per_char:.4f}",
        "unknown tokens": f"{result.unknown_rate:.2%}",
    }


def keystroke_rows(keys: Keystrokes) -> dict[str, str]:
    counts = f"{keys.pressed:,} keys for {keys.characters:,} characters"
    return {"keys saved": f"{keys.savings:.1f}% ({counts})"}


def scanning_rows(costs: dict[str, ScanCost]) -> dict[str, str]:
    return {
        f"scan, {layout.replace('_', ' ')}": (
            f"{cost.steps:.2f} steps and {cost.presses:.2f} presses a character"
        )
        for layout, cost in costs.items()
    }


def personal_rows(model: LanguageModel) -> dict[str, str]:
    if not (report := model.personal):
        return {}
    before, after = report.before, report.after
    held_out = f"the last {report.held_out_words:,} words"
    return {
        "personal text": f"{report.words:,} words, {report.new_words:,} of them new to the base",
        "judged on": held_out if report.is_reliable else f"{held_out}: too few to rely on",
        "keys saved": f"{before.keystroke_savings:.1f}% before, "
        f"{after.keystroke_savings:.1f}% after",
        "bits per character": f"{before.bits_per_char:.3f} before, {after.bits_per_char:.3f} after",
    }


def model_rows(model: LanguageModel) -> dict[str, str]:
    size, info = model.architecture, model.info()
    embedding = f"embedding {size.embedding}" + (", tied to the output" if size.tied else "")
    rows = {
        "model": f"{size}, {embedding}; {info['parameters']:,} weights",
        "tokens": f"{model.tokenizer.kind}, {size.vocabulary:,} in the vocabulary",
        "layout": "one example a line" if model.layout == "lines" else "one stream",
        "suggests from": f"{info['words']:,} words",
    }
    rows |= _training_rows(model.training, model) if model.training else {}
    return rows | personal_rows(model)


def _voice_rows(voice: Voice) -> dict[str, str]:
    rows = {"voice": f"{voice.info()['parameters']:,} weights, for {voice.base.identity.name}"}
    if not (report := voice.enrolment):
        return rows
    if report.corrections:
        rows["corrections"] = f"{report.corrections:,} learnt since the last full enrolment"
    if not report.held_out_words:
        return rows
    held_out = f"{report.held_out_words:,} words in the held-out clips"
    rows |= {
        "training": _run(
            f"{report.clips:,} clips ({duration(report.speech_seconds)} of speech)", report
        ),
        "judged on": held_out if report.is_reliable else f"{held_out}: too few to rely on",
        "word errors": f"{report.wer_before:.1f}% before, {report.wer_after:.1f}% after",
    }
    if report.strength < 1:
        rows["kept"] = f"{report.strength:.0%} of the change, as more made it worse"
    if report.hard_sounds:
        rows["hardest sounds"] = ", ".join(report.hard_sounds)
    return rows


def word_error_report(result: WordErrors) -> str:
    counts = f"{result.errors:,} errors in {result.words:,} words, {len(result.clips):,} clips"
    worst = [
        f"{clip.file}: {clip.errors} wrong\n  said   {clip.text}\n  heard  {clip.heard}"
        for clip in result.clips[:_WORST_CLIPS]
        if clip.errors
    ]
    return "\n\n".join([f"word error rate  {result.wer:.1f}% ({counts})", *worst])


def accuracy_report(result: Accuracy) -> str:
    lines = []
    if result.examples:
        lines += [
            f"accuracy           {result.accuracy:.1%} of {result.examples:,} examples",
            f"with rejection     {result.accuracy_with_rejection:.1%}",
            f"calibration error  {result.calibration_error:.1%}",
        ]
    if result.slot_f1 is not None:
        lines += [
            f"slot F1            {result.slot_f1:.1%}",
            f"wholly right       {result.exact:.1%}",
        ]
    if result.out_of_scope:
        lines.append(
            f"rejected           {result.out_of_scope_recall:.1%} of {result.out_of_scope:,} "
            "examples whose labels the model lacks"
        )
    lines += ["", "commonest confusions"] if result.confusions else []
    lines += [
        f"{each.count:5}  {each.label} taken for {each.taken_for}"
        for each in result.confusions[:_COMMONEST_CONFUSIONS]
    ]
    return "\n".join(lines)


def reply_rows(result: ReplyScores) -> dict[str, str]:
    splitting = "split at spaces, as the targets are tokenised" if result.tokenised else "13a"
    return {
        "BLEU": f"{result.bleu:.1f} ({splitting})",
        "chrF": f"{result.chrf:.1f}",
        "exactly right": f"{result.exact:.1%} of {result.pairs:,} pairs",
    }


def waking_rows(result: WakeErrors) -> dict[str, str]:
    return {
        "missed": f"{len(result.missed):,} of {result.said:,} recordings of it",
        "false wakes": f"{len(result.false_wakes):,} in {duration(result.other_seconds)} of others",
    }


def _wake_rows(model: WakeWord) -> dict[str, str]:
    rows = {
        "wake word": f"{model.phrase or 'a sound'}; {model.info()['parameters']:,} weights",
        "second look": "by the recogniser" if model.has_second_look else "none",
    }
    if report := model.training:
        rows["training"] = _run(
            f"{report.recordings} recordings and {report.synthetic} synthetic takes", report
        )
    return rows


def _classifier_rows(model: Classifier) -> dict[str, str]:
    rows = {
        "classifier": f"of {model.features.kind}; {model.shape}; "
        f"{model.info()['parameters']:,} weights",
        "labels": _some_of(model.labels),
        "none of these": f"below a fit of {model.threshold:g}",
    }
    if model.tags and model.tags.names:
        rows["slots"] = _some_of(model.tags.names)
    report = model.training
    return rows | (_example_rows(report, "accuracy", f"{report.score:.1%}") if report else {})


def _some_of(names: list[str]) -> str:
    return f"{len(names):,}: {', '.join(names[:_LABELS_SHOWN])}" + ", ..." * (
        len(names) > _LABELS_SHOWN
    )


def _responder_rows(model: Responder) -> dict[str, str]:
    rows = {
        "responder": f"{model.shape}; {model.info()['parameters']:,} weights",
        "tokens": f"{model.target.tokenizer.kind}, {len(model.source):,} for sources and "
        f"{len(model.target):,} for targets",
    }
    report = model.training
    return rows | (_example_rows(report, "BLEU", f"{report.score:.1f}") if report else {})


def _example_rows(report: ExampleReport, measure: str, score: str) -> dict[str, str]:
    basis = f"{report.held_out:,} held-out examples"
    if not report.held_out:
        basis = "examples that it learnt, as none could be spared"
    elif report.held_out < _FEWEST_RELIABLE:
        basis += ": too few to rely on"
    return {
        "training": _run(f"{_epochs(report.epochs)} of {report.examples:,} examples", report),
        measure: f"{score} on {basis}",
    }


def _training_rows(report: TrainingReport, model: LanguageModel) -> dict[str, str]:
    result = report.validation
    rows = {
        "training": _run(f"{_epochs(report.epochs)} of {report.train_tokens:,} tokens", report),
        "validation": f"perplexity {result.perplexity:,.2f} per {model.tokenizer.kind}, "
        f"{result.bits_per_char:.3f} bits per character, on {result.characters:,} characters",
        "copied": f"{report.copied:.0%} of sampled text is in the training text "
        f"(in runs of {STRETCH} characters, or whole lines if shorter)",
    }
    if not report.is_reliable:
        held_out = "very little" if report.held_out else "no"
        rows["warning"] = f"these figures are unreliable: there was {held_out} text to validate on"
    return rows
