// Reading aloud, always on this computer.

import { loudspeaker, playSpeech } from "./loudspeaker.js";
import { ask, failing } from "./server.js";
import { state } from "./state.js";

const START_MS = 3000, UNTAPPED_START_MS = 500; // for the browser to begin; before any real click
const NOVELTY = /speech\.synthesis\.voice|eloquence/; // Apple's, which come first by name
const BEAT_MS = 500; // so that a tab which is closed in mid-speech is not waited for

export const speaker = Object.assign(new EventTarget(), { isSpeaking: false }); // says "change"
const tabs = new BroadcastChannel("speech");
let latest = null;
let elsewhere = { text: "", at: 0 };

tabs.onmessage = ({ data }) => (elsewhere = { text: data, at: performance.now() });

/** What this tab or another is saying, which a microphone may pick up. */
export function ownSpeech() {
  if (speaker.isSpeaking) return latest.text;
  return performance.now() - elsewhere.at < 4 * BEAT_MS ? elsewhere.text : "";
}

/** A browser also lists voices that send the text away to be spoken. */
export const localVoices = () => (window.speechSynthesis?.getVoices() ?? []).filter((voice) => voice.localService);

/** Resolves when the text has been said, or cut short by another. */
export async function speak(text) {
  const hushing = (speaker.isSpeaking || state.settings.cues) && hush();
  const turn = { text, hushing: new AbortController() };
  const beat = setInterval(() => tabs.postMessage(ownSpeech()), BEAT_MS);
  latest = turn;
  setSpeaking(true);
  try {
    if (hushing) await hushing;
    const isSaid = (await inOwnVoice(turn)) || (await inBrowser(turn));
    if (!isSaid) await byServer(turn);
  } finally {
    clearInterval(beat);
    if (latest === turn) setSpeaking(false);
  }
}

/** Until a real click or key, which dwell is not, only the server can make a sound. */
const byServer = ({ text, hushing }) => hushing.signal.aborted || ask("speak", { text }).catch(failing("spoken"));

/** Whether it was said in a natural voice, or from the person's bank. */
async function inOwnVoice(turn) {
  if (!state.natural.is_ready && state.bank.every((item) => item.is_deleted)) return false;
  const output = await loudspeaker();
  try {
    await (output ? playSpeech(output, turn.text, turn.hushing.signal) : byServer(turn));
    return true;
  } catch {
    return false; // the browser's voice is better than none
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
  tabs.postMessage(value ? latest.text : "");
  speaker.dispatchEvent(new Event("change"));
}

export function hush() {
  latest?.hushing.abort();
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
function inBrowser(turn) {
  const voice = chosenVoice();
  if (!voice || turn.hushing.signal.aborted) return false;
  const { speed: rate, volume } = state.settings;
  return new Promise((resolve) => {
    const utterance = Object.assign(new SpeechSynthesisUtterance(turn.text), { voice, lang: voice.lang, rate, volume });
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
