// The Write tab.

import { button, byId, fill, onPress } from "./dom.js";
import { beforeCursor, message, replace, startEditor, undo } from "./editor.js";
import { learnMessage, startLearning } from "./learning.js";
import { complain, tell } from "./notices.js";
import { hush, speak, speaker } from "./speech.js";
import { change, state, watch } from "./state.js";
import { startSuggestions } from "./suggestions.js";

let phrasesShown = null;

export function startWrite() {
  startEditor();
  startSuggestions();
  startLearning();
  keepTypingInMessage();
  onPress("speak", () => (speaker.isSpeaking ? hush() : say()));
  onPress("undo", undo);
  onPress("copy", copy);
  onPress("save-phrase", savePhrase);
  onPress("new-message", startAgain);
  message.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    say();
  });
  watch(showPhrases);
  watch(() => (byId("paused").hidden = state.settings.learning));
  speaker.addEventListener("change", () => (byId("speak").textContent = speaker.isSpeaking ? "Stop" : "Speak"));
  message.addEventListener("input", () => tell(""));
  if (state.problem) setTimeout(complain, 0, state.problem);
}

/** A button keeps the focus only if it was reached by keyboard, and even then letters go to the message. */
function keepTypingInMessage() {
  addEventListener("click", (event) => {
    const pressed = event.target.closest("button");
    if (!pressed || !event.detail || byId("write").hidden) return;
    if (event.pointerType === "touch") pressed.blur(); // the focus would bring up a tablet's keyboard
    else message.focus({ preventScroll: true });
  });
  addEventListener("keydown", (event) => {
    const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey && event.key !== "v");
    const types = [...event.key].length === 1 || ["Backspace", "Dead", "Process"].includes(event.key);
    const presses = event.key === " " && event.target.matches("button");
    if (types && !isShortcut && !presses && !byId("write").hidden) message.focus({ preventScroll: true });
  });
}

function say() {
  if (!message.value.trim()) return tell("Write something first.");
  tell("");
  learnMessage();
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
  learnMessage();
}

async function savePhrase() {
  const text = message.value.slice(message.selectionStart, message.selectionEnd) || message.value;
  if (!text.trim()) return tell("Write a phrase first.");
  await change("phrases/save", { text });
  tell("Phrase saved.");
}

function startAgain() {
  if (message.value) replace(message, "", 0, message.value.length);
  message.focus();
}

/** Only when they have changed, as a gaze or a scan may be on one. */
function showPhrases() {
  const phrases = state.phrases.join("\n");
  if (phrases === phrasesShown) return;
  phrasesShown = phrases;
  fill(byId("phrases"), state.phrases.map((phrase) => button(phrase, (event) => {
    const space = /\S$/.test(beforeCursor()) ? " " : "";
    replace(message, `${space}${phrase} `, message.selectionStart, message.selectionEnd);
    if (event.isTrusted && !event.detail) message.focus({ preventScroll: true }); // pressed by keyboard
  })));
}
