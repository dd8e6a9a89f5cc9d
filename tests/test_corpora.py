"""The benchmark's readers, on empty files that are laid out as the two corpora are."""

import runpy
from pathlib import Path

READERS = runpy.run_path(Path(__file__).parents[1] / "benchmarks/corpora.py")


def make(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_torgo_gives_the_read_words_of_dysarthric_speakers(tmp_path):
    prompts = ["[say Ah-P-Eee repeatedly]", "input/images/cat.jpg", "xxx", "tear [as in tear up]"]
    prompts += [f"word {letter}" for letter in "abcdefgh"]
    for session in ("F/F01/Session1", "F/F01/Session2_3", "FC/FC01/Session1"):
        make(tmp_path / session, {f"prompts/{n:04}.txt": text for n, text in enumerate(prompts)})
        make(tmp_path / session, {f"wav_arrayMic/{n:04}.wav": "" for n in range(len(prompts))})
        make(tmp_path / session, {"wav_headMic/0003.wav": "", "prompts/0099.txt": "unrecorded"})
    ((speaker, (learn, test)),) = READERS["torgo"](tmp_path).items()
    learnt, tested = ({text for _, text in part} for part in (learn, test))
    assert (speaker, learnt & tested, bool(tested)) == ("F01", set(), True)
    assert learnt | tested == {"tear", *prompts[4:]}
    assert {path.parent.name for path, text in learn + test if text == "tear"} == {"wav_headMic"}


def test_uaspeech_tests_the_second_block(tmp_path):
    names = [f"{who}_B{n}_C1_M{mic}" for who in ("F02", "CF02") for n in "123" for mic in "25"]
    labels = "#!MLF!#\r\n" + "".join(f'"*/{name}.lab"\r\nCOMMAND\r\n.\r\n' for name in names)
    make(tmp_path, {"mlf/F02/F02_word.mlf": labels})
    for version in ("original", "normalized"):
        make(tmp_path / "audio" / version, {f"{n.split('_')[0]}/{n}.wav": "" for n in names})
    ((learn, test),) = READERS["uaspeech"](tmp_path).values()
    assert [path.stem for path, _ in learn] == ["F02_B1_C1_M5", "F02_B3_C1_M5"]
    assert test == [(tmp_path / "audio/original/F02/F02_B2_C1_M5.wav", "command")]
