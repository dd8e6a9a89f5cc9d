// Teaching the wake word.

import { switchOff } from "./assistant.js";
import { byId, counted, onPress } from "./dom.js";
import { complain, tell } from "./notices.js";
import { Recorder } from "./recorder.js";
import { change, erasure, state, watch } from "./state.js";
import { train } from "./training.js";

const FEWEST = 3, LONGEST_SECONDS = 15;

const phrase = byId("wake-phrase");
const recorder = new Recorder(byId("record-wake"), byId("wake-level"), LONGEST_SECONDS, { onChange: show, onTake: save });
const takes = () => state.wake.filter((item) => !item.is_deleted);

export function startWake() {
  phrase.value = takes().at(-1)?.caption ?? "";
  phrase.addEventListener("input", show);
  onPress("record-wake", async () => {
    if (!phrase.value.trim()) return complain("type the phrase first, and then record it");
    await switchOff();
    return recorder.toggle();
  });
  onPress("train-wake", () => train("train_wake"));
  byId("assistant").addEventListener("close", () => recorder.stop());
  erasure.addEventListener("erased", () => {
    phrase.value = takes().at(-1)?.caption ?? "";
    show();
  });
  watch(show);
}

async function save({ wav, advice }) {
  await change(`wake?${new URLSearchParams({ text: phrase.value })}`, wav);
  tell(`Saved. ${advice}`.trim());
}

function show() {
  const isSame = (text) => text?.toLowerCase() === phrase.value.trim().toLowerCase();
  const count = isSame(takes().at(-1)?.caption) ? takes().filter(({ caption }) => isSame(caption)).length : 0;
  byId("record-wake").textContent = recorder.isOn ? "Stop" : "Record a take";
  byId("train-wake").disabled = count < FEWEST || recorder.isOn || Boolean(state.training.step || state.missing.voice) || !state.has_recogniser;
  byId("wake-takes").textContent = `${counted(count, "take")} so far. ${state.models.wake.in_use ? "A wake word is in use." : "None is learnt yet."} My data can play or delete the takes.`;
  phrase.readOnly = recorder.isOn;
}
