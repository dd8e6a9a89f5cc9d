// Reading aloud, always on this computer.

import { ask } from "./server.js";
import { state } from "./state.js";

export const speaker = Object.assign(new EventTarget(), { isSpeaking: false }); // says "change"
let latest = null;

/** A browser also lists voices that send the text away to be spoken. */
export const localVoices = () => (window.speechSynthesis?.getVoices() ?? []).filter((voice) => voice.localService);

/** Resolves when the text has been said, or cut short by another. */
export async function speak(text) {
  const turn = (latest = {});
  const wasSpeaking = speaker.isSpeaking;
  setSpeaking(true);
  try {
    if (wasSpeaking) await hush();
    // Until a real click or key, which dwell is not, only the server can make a sound.
    if (!(await inBrowser(text))) await ask("speak", { text });
  } finally {
    if (latest === turn) setSpeaking(false);
  }
}

function setSpeaking(value) {
  speaker.isSpeaking = value;
  speaker.dispatchEvent(new Event("change"));
}

export function hush() {
  window.speechSynthesis?.cancel();
  return ask("speak", { text: "" }).catch(() => {});
}

function inBrowser(text) {
  const voices = localVoices();
  const voice = voices.find((each) => each.voiceURI === state.settings.voice)
    ?? voices.find((each) => each.default)
    ?? voices.find((each) => each.lang.startsWith(navigator.language.slice(0, 2)));
  if (!voice) return false;
  return new Promise((resolve) => {
    const utterance = Object.assign(new SpeechSynthesisUtterance(text), { voice, lang: voice.lang });
    latest.utterance = utterance; // Chrome drops the events of one that nothing refers to
    utterance.onend = () => resolve(true);
    utterance.onerror = (event) => resolve(["canceled", "interrupted"].includes(event.error));
    speechSynthesis.speak(utterance);
  });
}
