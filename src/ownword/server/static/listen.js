// The Listen tab.

import { button, byId, make, onPress } from "./dom.js";
import { openMicrophone, wavOf } from "./microphone.js";
import { complain, tell } from "./notices.js";
import { Phrasing } from "./phrasing.js";
import { ask } from "./server.js";
import { speak, speaker } from "./speech.js";
import { change, state } from "./state.js";

const MOST_PHRASES = 50; // on show, as each holds its sound

let listening = null;

export function startListen() {
  onPress("listen-toggle", () => (listening ? stop() : listen(() => state.settings.pause_seconds)));
  const hold = byId("listen-hold");
  const isKey = (event) => event.key === " " || event.key === "Enter";
  const begin = () => listening || listen(() => Infinity);
  const release = () => listening?.phrasing.pause() === Infinity && stop();
  hold.addEventListener("pointerdown", (event) => begin(hold.setPointerCapture(event.pointerId)));
  hold.addEventListener("keydown", (event) => isKey(event) && !event.repeat && begin());
  hold.addEventListener("keyup", (event) => isKey(event) && release());
  for (const name of ["pointerup", "pointercancel", "blur"]) hold.addEventListener(name, release);
  byId("listen").addEventListener("close", stop);
  byId("listen").addEventListener("open", () => {
    if (state.has_extra && state.has_recogniser) ask("transcribe", new Blob()); // loads it early
  });
}

async function listen(pause) {
  const phrasing = new Phrasing(pause, (blocks, rate) => addPhrase(wavOf(blocks, rate)));
  const turn = (listening = { phrasing });
  const hear = (block, rate) => speaker.isSpeaking || phrasing.hear(block, rate);
  try {
    turn.microphone = await openMicrophone(byId("listen-level"), hear, stop);
  } catch (error) {
    if (listening === turn) listening = null;
    throw error;
  }
  if (listening !== turn) return turn.microphone.close(); // stopped while it was opening
  byId("listen-toggle").ariaPressed = true;
  tell("Listening.");
}

function stop() {
  if (!listening) return;
  const { microphone, phrasing } = listening;
  listening = null;
  microphone?.close();
  byId("listen-toggle").ariaPressed = false;
  tell("The microphone is off.");
  phrasing.end();
}

function addPhrase(wav) {
  const field = make("textarea", { "aria-label": "Phrase heard; correct it here", rows: 1, maxlength: 1000 });
  let heard = "";
  const keep = button("Keep to learn from", async () => {
    const text = field.value;
    await change(`recordings?${new URLSearchParams({ text })}`, wav);
    heard = text;
    offer();
    field.focus();
    tell("Kept. It will be learnt when you next train.");
  });
  const offer = () => (keep.hidden = field.value.trim() === heard.trim() || !field.value.trim());
  const retry = button("Try again", transcribe);
  const repeat = button("Repeat", () => speak(field.value));
  const item = make("li", { class: "row", "data-row": "" }, field, repeat, keep, retry);
  field.addEventListener("input", offer);
  keep.hidden = true;
  byId("transcript").prepend(item);
  byId("transcript").children[MOST_PHRASES]?.remove();
  transcribe();

  async function transcribe() {
    [retry.hidden, field.placeholder] = [true, "…"];
    try {
      heard = (await ask("transcribe", wav)).text;
      field.value ||= heard;
      field.placeholder = "No words heard. Type them, to teach them.";
      byId("heard").textContent = heard;
      offer();
    } catch (error) {
      [retry.hidden, field.placeholder] = [false, "Not written down yet."];
      complain(error);
    }
  }
}
