// The Write tab.

import { noteSaid, startConversation } from "./conversation.js";
import { byId, onPress } from "./dom.js";
import { clear, identity, message, redo, startEditor, undo } from "./editor.js";
import { learnMessage, startLearning } from "./learning.js";
import { complain, tell } from "./notices.js";
import { startOffers } from "./offers.js";
import { startPartner } from "./partner.js";
import { savePhrase, startPhrases } from "./phrases.js";
import { hush, speak, speaker } from "./speech.js";
import { state, watch } from "./state.js";
import { startSuggestions } from "./suggestions.js";
import { startTyping } from "./typing.js";

const DOUBLE_MS = 500, DOUBLE_PIXELS = 10;
const ADDS_WORDS = "#suggestions, #offers, #expansions, #phrases, #choices .word";

export function startWrite() {
  for (const start of [startEditor, startTyping, startConversation, startSuggestions, startOffers, startPartner, startLearning]) start();
  startPhrases((text) => {
    noteSaid(text, text);
    return speak(text);
  });
  keepTypingInMessage();
  onPress("speak", () => (speaker.isSpeaking ? hush() : say()));
  onPress("undo", undo);
  onPress("redo", redo);
  onPress("copy", copy);
  onPress("save-phrase", savePhrase);
  onPress("new-message", () => {
    clear();
    message.focus();
  });
  onPress("show-more", () => showMore(byId("show-more").ariaExpanded !== "true"));
  message.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    say();
  });
  watch(() => (byId("paused").hidden = state.settings.learning));
  speaker.addEventListener("change", () => (byId("speak").textContent = speaker.isSpeaking ? "Stop" : "Speak"));
  message.addEventListener("input", () => {
    tell("");
    showMore(false);
  });
  ignoreSecondClicks();
  if (state.problem) setTimeout(complain, 0, state.problem);
}

/** The second of a double click would take whatever has come to be in the word's place. */
function ignoreSecondClicks() {
  let first = null;
  message.addEventListener("input", ({ isTrusted }) => (first = isTrusted ? null : first));
  addEventListener("click", (event) => {
    const isSecond = first && event.timeStamp - first.timeStamp < DOUBLE_MS && Math.hypot(event.x - first.x, event.y - first.y) < DOUBLE_PIXELS;
    if (isSecond) event.stopPropagation();
    else first = event.detail && event.target.closest(`${ADDS_WORDS}, #expand`) ? event : null;
  }, { capture: true });
}

/** On a low screen, the rest of the tab takes turns with the keyboard. */
const showMore = (isShown) => (byId("show-more").ariaExpanded = isShown);

/** A button keeps the focus only if it was reached by keyboard, and even then letters go to the message. */
function keepTypingInMessage() {
  const isFree = () => !byId("write").hidden && !byId("display").open;
  addEventListener("mousedown", (event) => {
    if (event.target.closest(ADDS_WORDS)) event.preventDefault(); // keeps the cursor
  });
  addEventListener("click", (event) => {
    const pressed = event.target.closest("button");
    if (!pressed || !(event.detail || event.way) || !isFree() || pressed.closest("#keyboard, #choices")) return;
    if (event.pointerType === "touch") pressed.blur(); // the focus would bring up a tablet's keyboard
    else message.focus({ preventScroll: true });
  });
  addEventListener("keydown", (event) => {
    const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey && event.key !== "v");
    const types = [...event.key].length === 1 || ["Backspace", "Dead", "Process"].includes(event.key);
    const isOwn = event.target.matches("input") || (event.key === " " && event.target.matches("button"));
    if (types && !isShortcut && !isOwn && isFree()) message.focus({ preventScroll: true });
  });
}

function say() {
  if (!message.value.trim()) return tell("Write something first.");
  tell("");
  finish();
  return speak(message.value);
}

async function copy() {
  if (!message.value.trim()) return tell("Write something first.");
  try {
    await navigator.clipboard.writeText(message.value);
    tell("Copied.");
  } catch {
    message.select();
    complain("the browser would not copy it; it is selected, so press Ctrl+C or ⌘C");
  }
  finish();
}

function finish() {
  learnMessage();
  noteSaid(message.value, identity().id);
}
