// The Write tab.

import { button, byId, fill, onPress } from "./dom.js";
import { beforeCursor, message, replace, startEditor, undo } from "./editor.js";
import { complain, tell } from "./notices.js";
import { ask, connection } from "./server.js";
import { hush, speak, speaker } from "./speech.js";
import { change, recall, remember, sendSettings, state, watch } from "./state.js";
import { startSuggestions, suggestAfresh } from "./suggestions.js";

export function startWrite() {
  startEditor();
  startSuggestions();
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
  message.addEventListener("input", () => {
    tell("");
    if (!message.value.trim()) remember("finished", { text: "" });
  });
  if (state.problem) setTimeout(complain, 0, state.problem);
  connection.addEventListener("back", sendUnlearnt);
  sendUnlearnt();
}

function say() {
  if (!message.value.trim()) return tell("Write something first.");
  finish();
  return speak(message.value);
}

async function copy() {
  try {
    await navigator.clipboard.writeText(message.value);
    tell("Copied.");
  } catch {
    message.select();
    complain("the browser would not copy it; it is selected, so press Ctrl+C or ⌘C");
  }
  finish();
}

async function savePhrase() {
  const text = message.value.slice(message.selectionStart, message.selectionEnd) || message.value;
  if (!text.trim()) return tell("Write a phrase first.");
  await change("phrases/save", { text });
  tell("Phrase saved.");
}

function startAgain() {
  finish();
  if (message.value) replace(message, "", 0, message.value.length);
  message.focus();
}

function showPhrases() {
  fill(byId("phrases"), state.phrases.map((phrase) => button(phrase, () => {
    const space = /\S$/.test(beforeCursor()) ? " " : "";
    replace(message, `${space}${phrase} `, message.selectionStart, message.selectionEnd);
  })));
}

/** Learns what is new since it was last finished. One finished in a pause is never learnt. */
function finish() {
  const [earlier, text] = [recall("finished", { text: "" }), message.value.toWellFormed()];
  const isPrivate = earlier.isPrivate || !state.settings.learning;
  remember("finished", isPrivate ? { isPrivate } : { text });
  if (isPrivate || text.trim() === earlier.text.trim()) return;
  remember("unlearnt", [...recall("unlearnt", []), { text, earlier: earlier.text }]);
  sendUnlearnt();
}

let sending = Promise.resolve();

/** Messages wait in the browser for as long as the server is gone. One tab sends at a time. */
function sendUnlearnt() {
  const send = () => navigator.locks?.request("unlearnt", sendAll) ?? sendAll();
  return (sending = sending.then(send, send));
}

async function sendAll() {
  await sendSettings();
  for (let next; (next = recall("unlearnt", [])[0]); ) {
    try {
      await ask("learn", next);
      if (!byId("status").textContent && !byId("problem").textContent) tell("Message learnt.");
    } catch (error) {
      if (error.isLost) return;
      complain(error);
    }
    remember("unlearnt", recall("unlearnt", []).slice(1));
    suggestAfresh();
  }
}
