// What has been said. It lives only in this tab's memory, so the partner's words are never stored.

import { byId, make, onPress } from "./dom.js";
import { identity, message } from "./editor.js";
import { Listening } from "./listening.js";
import { tell } from "./notices.js";
import { canListen, erasure, state } from "./state.js";

const MOST_TURNS = 6, LONGEST_TURN = 1000;
const LASTS_MS = 600_000; // after so long a silence, the next words begin another conversation

export const conversation = new EventTarget(); // says "change"
const listening = new Listening(byId("listen-to-them"), make("meter"), writeDown);
const invitation = message.placeholder;
let turns = []; // each has its `text`, and its message's `id` if it is the person's own
let ending = null;

/** The turns before the message, one on each line. */
export function earlierTurns() {
  const isOwn = turns.at(-1)?.id === identity().id && message.value.trim();
  return turns.slice(0, isOwn ? -1 : undefined).map(({ text }) => text).join("\n");
}

export const isTheirTurnLast = () => Boolean(turns.length) && !turns.at(-1).id;
export const isSaid = () => turns.some(({ id, text }) => id && text === asTurn(message.value));

/** A message that is said again, or corrected, is still one turn. */
export function noteSaid(text, id) {
  setTurns([...turns.slice(0, turns.at(-1)?.id === id ? -1 : undefined), { text: asTurn(text), id }]);
}

export function startConversation() {
  const field = byId("their-words");
  const add = () => {
    noteHeard(field.value);
    field.value = "";
    message.focus({ preventScroll: true });
  };
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    add();
  });
  onPress("add-their-words", add);
  onPress("listen-to-them", () => (listening.how ? listening.stop() : listen()));
  onPress("new-conversation", () => setTurns([]));
  byId("write").addEventListener("close", () => listening.stop());
  erasure.addEventListener("erased", () => setTurns([]));
}

const asTurn = (text) => text.slice(-LONGEST_TURN).toWellFormed().replace(/\s+/g, " ").trim();

function noteHeard(text) {
  if (text.trim()) setTurns([...turns, { text: asTurn(text) }]);
}

function setTurns(latest) {
  turns = latest.slice(-MOST_TURNS);
  clearTimeout(ending);
  if (turns.length) ending = setTimeout(setTurns, LASTS_MS, []);
  const theirs = turns.findLast(({ id }) => !id)?.text;
  byId("they-said").textContent = theirs ? `They said: ${theirs}` : "";
  message.placeholder = isTheirTurnLast() ? byId("they-said").textContent : invitation;
  conversation.dispatchEvent(new Event("change"));
}

function listen() {
  if (!canListen()) return tell("This needs the speech recogniser. Get it on the Listen tab.");
  return listening.start({ isPartner: true, after: earlierTurns() });
}

/** It hears one phrase, so that the microphone is never left on by mistake. */
function writeDown({ event, text }) {
  if (event === "partial") return tell(text || "Listening.");
  if (event === "missed") return tell("What they said while the computer spoke was not written down.");
  listening.stop();
  tell(text ? "" : "No words were heard.");
  noteHeard(text ?? "");
}
