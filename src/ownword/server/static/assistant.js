// The Assistant tab: switching it on, and showing what it heard and understood.

import { byId, fill, onPress, row } from "./dom.js";
import { Listening, MISSED } from "./listening.js";
import { chime } from "./loudspeaker.js";
import { complain, sentence } from "./notices.js";
import { speak } from "./speech.js";
import { canListen, erasure, state, watch } from "./state.js";

const MOST_ROWS = 50, RETRY_MS = 3000;
const NOTES = { unclear: "No words could be made out.", missed: MISSED };

const toggle = byId("assistant-toggle");
const assistant = new Listening(toggle, byId("assistant-level"), onEvent);
let exchanges = []; // the newest first; each has what was `heard`, and `remarks`
let speaking = Promise.resolve();
let isWanted = false; // so it comes back by itself after a lost microphone or server, or a training

export function startAssistant() {
  onPress("assistant-toggle", () => (isWanted ? switchOff() : switchOn()));
  toggle.addEventListener("change", () => {
    byId("assistant-tab").classList.toggle("listening", Boolean(assistant.how));
    toggle.textContent = isWanted ? "Switch off" : "Switch on";
    doing(assistant.how ? "Getting ready. The first time takes a minute or so." : isWanted ? "Cut off. It will go on as soon as it can." : "");
  });
  setInterval(() => {
    if (isWanted && !assistant.how && !state.training.step) assistant.start({ isAssistant: true, isResumed: true });
  }, RETRY_MS);
  onPress("clear-exchanges", () => {
    toggle.focus();
    show([]);
  });
  erasure.addEventListener("erased", () => show([]));
  watch(() => (toggle.disabled = !canListen()));
}

async function switchOn() {
  await assistant.start({ isAssistant: true });
  isWanted = true;
  toggle.dispatchEvent(new Event("change"));
}

export function switchOff() {
  isWanted = false;
  const stopping = assistant.stop();
  toggle.dispatchEvent(new Event("change"));
  return stopping;
}

const doing = (text) => (byId("assistant-doing").textContent = text);

function onEvent({ event, text, intent, slots }) {
  if (!assistant.how) return;
  if (event === "error" && !intent) return switchOff()?.then(() => complain(text)); // as when another tab takes over
  if (event === "ready" || event === "sleep") doing(state.models.wake.in_use ? "Waiting for the wake word." : "Listening to everything, as there is no wake word.");
  else if (event === "wake") doing("Awake. Say a command.");
  else if (event === "text") show([{ heard: `“${text}”`, remarks: [] }, ...exchanges]);
  else if (event === "intent") remark(`Understood: ${[intent, ...slots.map(({ name, value }) => `${name} = ${value}`)].join(", ")}.`);
  else if (event === "unknown") remark("Not a command.");
  else if (event === "error") remark(sentence(text));
  else if (event === "reply" || event === "question") remark(`Said: “${text}”`);
  else if (NOTES[event] || (event === "ring" && exchanges[0]?.heard !== text)) show([{ heard: NOTES[event] ?? text, remarks: [] }, ...exchanges]);
  if (event === "question") doing("Waiting for your answer.");
  if (["reply", "question", "ring"].includes(event)) say(text, event === "ring");
}

/** One after another, as speech would cut short any that had begun. */
function say(text, isRing) {
  speaking = speaking.then(() => isRing && chime()).then(() => assistant.how && speak(text)).catch(complain);
}

function remark(text) {
  exchanges[0]?.remarks.push(text);
  show(exchanges);
}

function show(latest) {
  exchanges = latest.slice(0, MOST_ROWS);
  fill(byId("exchanges"), exchanges.map(({ heard, remarks }) => row(heard, remarks.join(" "))));
  byId("clear-exchanges").hidden = !exchanges.length;
}
