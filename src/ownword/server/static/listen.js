// The Listen tab.

import { all, button, byId, make, onPress } from "./dom.js";
import { complain, tell } from "./notices.js";
import { Listening } from "./phrasing.js";
import { ask } from "./server.js";
import { speak } from "./speech.js";
import { change, erasure, state, thisTab } from "./state.js";

const MOST_PHRASES = 50; // on show, as each holds its sound

const listening = new Listening(byId("listen-toggle"), byId("listen-level"), (wav) => addPhrase({ wav }));

export function startListen() {
  onPress("listen-toggle", () => (listening.pause ? listening.stop() : listening.start(() => state.settings.pause_seconds)));
  const hold = byId("listen-hold");
  const isKey = (event) => event.key === " " || event.key === "Enter";
  const begin = () => {
    if (!listening.pause) listening.start(() => Infinity);
  };
  const release = () => {
    if (listening.pause === Infinity) listening.stop();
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
  for (const text of thisTab.recall("transcript", []).toReversed()) addPhrase({ text });
  onPress("clear-transcript", clear);
  erasure.addEventListener("erased", clear);
  byId("listen").addEventListener("close", () => listening.stop());
  byId("listen").addEventListener("open", () => {
    if (state.has_extra && state.has_recogniser) ask("transcribe", new Blob()); // loads it early
  });
}

function clear() {
  byId("transcript").replaceChildren();
  keepTranscript();
}

/** Its words outlast a reload. Its sound does not. */
function keepTranscript() {
  const texts = all("#transcript textarea").map((field) => field.value).filter(Boolean);
  thisTab.remember("transcript", texts);
  byId("clear-transcript").hidden = !byId("transcript").children.length;
}

function addPhrase({ wav, text = "" }) {
  const field = make("textarea", { "aria-label": "Phrase heard; correct it here", rows: 1, maxlength: 1000 });
  let heard = "";
  const keep = button("Keep to learn from", async () => {
    const said = field.value;
    await change(`recordings?${new URLSearchParams({ text: said })}`, wav);
    heard = said;
    offer();
    field.focus();
    tell("Kept. It will be learnt when you next train.");
  });
  const offer = () => {
    keep.hidden = !wav || field.value.trim() === heard.trim() || !field.value.trim();
    keepTranscript();
  };
  const retry = button("Try again", transcribe);
  const repeat = button("Repeat", () => speak(field.value));
  const item = make("li", { class: "row", "data-row": "" }, field, repeat, keep, retry);
  field.addEventListener("input", offer);
  field.value = text;
  retry.hidden = true;
  byId("transcript").prepend(item);
  byId("transcript").children[MOST_PHRASES]?.remove();
  offer();
  if (wav) transcribe();

  async function transcribe() {
    retry.hidden = true;
    field.placeholder = "…";
    try {
      const result = await ask("transcribe", wav);
      heard = result.text;
      if (heard && !result.is_whole) tell("Some of that could not be made out. Check it before you repeat it.");
      field.value ||= heard;
      field.placeholder = "No words heard. Type them, to teach them.";
      byId("heard").textContent = heard;
      offer();
    } catch (error) {
      retry.hidden = false;
      field.placeholder = "Not written down yet.";
      complain(error);
    }
  }
}
