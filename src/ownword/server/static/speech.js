// Reading aloud, always on this computer.

import { ask, failing } from "./server.js";
import { state } from "./state.js";

const START_MS = 3000, UNTAPPED_START_MS = 500; // for the browser to begin; before any real click
const NOVELTY = /speech\.synthesis\.voice|eloquence/; // Apple's, which come first by name

export const speaker = Object.assign(new EventTarget(), { isSpeaking: false }); // says "change"
let latest = null;

/** A browser also lists voices that send the text away to be spoken. */
export const localVoices = () => (window.speechSynthesis?.getVoices() ?? []).filter((voice) => voice.localService);

/** Resolves when the text has been said, or cut short by another. */
export async function speak(text) {
  const hushing = (speaker.isSpeaking || state.settings.cues) && hush();
  const turn = {};
  latest = turn;
  setSpeaking(true);
  try {
    if (hushing) await hushing;
    // Until a real click or key, which dwell is not, only the server can make a sound.
    if (!(await inBrowser(text, turn)) && !turn.isHushed) await ask("speak", { text }).catch(failing("spoken"));
  } finally {
    if (latest === turn) setSpeaking(false);
  }
}

/** Names what a scan has lit: quietly and quickly, so that nobody takes it for the person's words. */
export function cue(text) {
  if (speaker.isSpeaking) return;
  const voice = chosenVoice();
  if (!voice) return ask("speak?is_cue=true", { text }).catch(() => {});
  speechSynthesis.cancel();
  speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(text), { voice, volume: 0.35, rate: 1.4, pitch: 1.5 }));
}

function setSpeaking(value) {
  speaker.isSpeaking = value;
  speaker.dispatchEvent(new Event("change"));
}

export function hush() {
  if (latest) latest.isHushed = true;
  window.speechSynthesis?.cancel();
  return ask("speak", { text: "" }).catch(() => {});
}

/** WebKit marks every voice as the default, so the language has to count for more than that. */
function chosenVoice() {
  const voices = localVoices();
  const tagOf = (voice) => voice.lang.replace("_", "-").toLowerCase();
  const own = navigator.language.toLowerCase();
  const merit = (voice) => 4 * !NOVELTY.test(voice.voiceURI) + 2 * Boolean(voice.default) + (tagOf(voice) === own);
  const best = (language) => voices.filter((voice) => tagOf(voice).split("-")[0] === language)
    .sort((one, other) => merit(other) - merit(one))[0];
  const defaults = voices.filter((voice) => voice.default);
  return voices.find((voice) => voice.voiceURI === state.settings.voice)
    ?? (defaults.length === 1 && voices.length > 1 ? defaults[0] : null)
    ?? best("en")
    ?? best(own.split("-")[0]);
}

/** Whether the browser said it. On iOS it does nothing at all before a tap, and fires no event. */
function inBrowser(text, turn) {
  const voice = chosenVoice();
  if (!voice || turn.isHushed) return false;
  return new Promise((resolve) => {
    const utterance = Object.assign(new SpeechSynthesisUtterance(text), { voice, lang: voice.lang });
    turn.utterance = utterance; // Chrome drops the events of one that nothing refers to
    const giveUp = setTimeout(() => {
      resolve(false);
      if (latest === turn) speechSynthesis.cancel();
    }, navigator.userActivation?.hasBeenActive === false ? UNTAPPED_START_MS : START_MS);
    const end = (wasSaid) => {
      clearTimeout(giveUp);
      resolve(wasSaid);
    };
    utterance.onstart = () => clearTimeout(giveUp);
    utterance.onend = () => end(true);
    utterance.onerror = (event) => end(["canceled", "interrupted"].includes(event.error));
    speechSynthesis.speak(utterance);
  });
}
