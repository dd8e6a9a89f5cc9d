// Saved phrases, by their groups, and the messages that were said lately.

import { button, byId, fill, make } from "./dom.js";
import { message } from "./editor.js";
import { tell } from "./notices.js";
import { change, state, watch } from "./state.js";
import { whenSteady } from "./steady.js";
import { insertPhrase } from "./typing.js";

const IN_A_ROW = 6; // for a scan, which has to pass each

export function startPhrases(sayAgain) {
  const again = (text) => button(text, () => sayAgain(text), `Say again: ${text}`);
  keepShown("recent", () => rowsOf("Say again", state.recent.map(again)));
  keepShown("phrases", () => [...grouped()].flatMap(([group, phrases]) => rowsOf(group, phrases.map(chooser))));
}

export async function savePhrase() {
  const text = message.value.slice(message.selectionStart, message.selectionEnd) || message.value;
  if (!text.trim()) return tell("Write a phrase first.");
  await change("phrases/save", { text });
  tell("Phrase saved.");
}

/** Each group where its first phrase is. */
export const grouped = () => Map.groupBy(state.phrases, ({ group }) => group);

/** That part of the state, in the element of that name. It is made afresh only when it has changed. */
function keepShown(name, rows) {
  let shown = null;
  watch(() => {
    if (shown === JSON.stringify(state[name])) return;
    shown = JSON.stringify(state[name]);
    whenSteady(name, () => fill(byId(name), rows()));
  });
}

const chooser = ({ text }) => button(text, (event) => {
  insertPhrase(text);
  if (event.isTrusted && !event.detail) message.focus({ preventScroll: true }); // pressed by keyboard
});

function rowsOf(heading, buttons) {
  const rows = Map.groupBy(buttons, (_, place) => Math.floor(place / IN_A_ROW)).values();
  return [...rows].map((row, line) =>
    make("div", { class: "row", "data-row": "" }, !line && heading && make("span", { class: "hint" }, heading), ...row));
}
