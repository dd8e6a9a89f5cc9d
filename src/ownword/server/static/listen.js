// The Listen tab.

import { earlierTurns } from "./conversation.js";
import { byId, onPress } from "./dom.js";
import { Listening, MISSED } from "./listening.js";
import { ask } from "./server.js";
import { speaker } from "./speech.js";
import { canListen, setSetting, state, watch } from "./state.js";
import { train } from "./training.js";
import { addNote, addPhrase, repeatLatest, startTranscript } from "./transcript.js";

const listening = new Listening(byId("listen-toggle"), byId("listen-level"), onEvent);
const start = (isHeld) => listening.start({ isHeld, mayRepeat: true, after: earlierTurns() });

export function startListen() {
  startTranscript();
  startHold(byId("listen-hold"));
  onPress("listen-toggle", () => (listening.how ? listening.stop() : start(false)));
  onPress("own-pause", () => setSetting("pause_seconds", null));
  onPress("learn-corrections", async () => {
    await listening.stop();
    return train("correct");
  });
  watch(() => {
    byId("own-pause").hidden = (state.settings.pause_seconds ?? state.usual_pause) === state.usual_pause;
    byId("own-pause").textContent = `Back to ${state.usual_pause} s`;
    byId("learn-corrections").hidden = !state.can_correct || Boolean(state.training.step);
  });
  speaker.addEventListener("change", () => {
    byId("partial").textContent = speaker.isSpeaking && listening.how ? "Speaking. What is said meanwhile is not written down." : "";
  });
  byId("listen").addEventListener("close", () => listening.stop());
  byId("listen").addEventListener("open", () => {
    if (canListen()) ask("transcribe", new Blob()); // loads it early
  });
}

function startHold(hold) {
  const isKey = (event) => event.key === " " || event.key === "Enter";
  const begin = () => {
    if (!listening.how) start(true);
  };
  const release = () => {
    if (listening.how?.isHeld) listening.stop();
  };
  hold.addEventListener("pointerdown", (event) => {
    hold.setPointerCapture(event.pointerId);
    begin();
  });
  hold.addEventListener("keydown", (event) => {
    if (isKey(event) && !event.repeat) begin();
  });
  hold.addEventListener("keyup", (event) => {
    if (isKey(event)) release();
  });
  for (const name of ["pointerup", "pointercancel", "blur"]) hold.addEventListener(name, release);
}

function onEvent(heard) {
  const { event, text } = heard;
  if (!speaker.isSpeaking) byId("partial").textContent = event === "partial" ? text : "";
  if (event === "say") repeatLatest();
  else if (event === "missed") addNote(MISSED);
  else if (event !== "partial") addPhrase({ ...heard, takesYes: listening.how?.isHeld === false && !speaker.isSpeaking });
}
