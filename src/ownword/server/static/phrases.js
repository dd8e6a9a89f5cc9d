// Saved phrases, by their groups, and the messages that were said lately.

import { button, byId, fill, make } from "./dom.js";
import { message } from "./editor.js";
import { tell } from "./notices.js";
import { change, erasure, state, thisTab, watch } from "./state.js";
import { insertPhrase } from "./typing.js";

const MOST_RECENT = 8, LONGEST_RECENT = 1000;
const IN_A_ROW = 6; // for a scan, which has to pass each

let shown = null;
let sayAgain = null;

export function startPhrases(onAgain) {
  sayAgain = onAgain;
  watch(showPhrases);
  showRecent();
  erasure.addEventListener("erased", () => keepRecent([]));
}

export async function savePhrase() {
  const text = message.value.slice(message.selectionStart, message.selectionEnd) || message.value;
  if (!text.trim()) return tell("Write a phrase first.");
  await change("phrases/save", { text });
  tell("Phrase saved.");
}

export function noteRecent(text) {
  if (text.length <= LONGEST_RECENT) keepRecent([...new Set([text, ...thisTab.recall("recent", [])])].slice(0, MOST_RECENT));
}

/** Each group where its first phrase is. */
export const grouped = () => Map.groupBy(state.phrases, ({ group }) => group);

function keepRecent(texts) {
  thisTab.remember("recent", texts);
  showRecent();
}

function showRecent() {
  const texts = thisTab.recall("recent", []);
  const again = (text) => button(text, () => sayAgain(text), `Say again: ${text}`);
  fill(byId("recent"), rowsOf("Say again", texts.map(again)));
}

/** Only when they have changed, as a gaze or a scan may be on one. */
function showPhrases() {
  if (shown === JSON.stringify(state.phrases)) return;
  shown = JSON.stringify(state.phrases);
  const chooser = ({ text }) => button(text, (event) => {
    insertPhrase(text);
    if (event.isTrusted && !event.detail) message.focus({ preventScroll: true }); // pressed by keyboard
  });
  fill(byId("phrases"), [...grouped()].flatMap(([group, phrases]) => rowsOf(group, phrases.map(chooser))));
}

function rowsOf(heading, buttons) {
  const rows = Map.groupBy(buttons, (_, place) => Math.floor(place / IN_A_ROW)).values();
  return [...rows].map((row, line) =>
    make("div", { class: "row", "data-row": "" }, !line && heading && make("span", { class: "hint" }, heading), ...row));
}
