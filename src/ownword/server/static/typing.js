// Keeping the message to the rule for spaces, as keys are typed and words are chosen.

import { beforeCursor, message, replace } from "./editor.js";
import { cased, spaced, typed } from "./spacing.js";
import { state } from "./state.js";

let last = {}; // the text up to the cursor after the last change, and what is soft or chosen there

export function startTyping() {
  message.addEventListener("input", (event) => {
    if (event.inputType !== "insertText" || [...event.data ?? ""].length !== 1) return;
    const now = beforeCursor();
    const before = now.slice(0, -event.data.length);
    const contractions = state.writes_english ? { ...state.contractions, i: "I" } : {};
    const { text, soft, isMended } = typed(before, event.data, last.text === before && last.soft, contractions);
    const takes = soft === "space" && message.value[now.length] === " " ? 1 : 0;
    // Undo takes back a mended word alone, and a moved space with the key that moved it.
    if (text !== now) rewrite(text, now.length + takes, isMended ? undefined : "insertSpacing");
    last = { text, soft };
  });
}

/** Puts a chosen word in the place of the characters from `start` up to `end`. */
export function insert(words, start = message.selectionStart, end = message.selectionEnd) {
  const isBegun = start < message.selectionStart;
  const { text, takes } = spaced(message.value.slice(0, start), words, message.value.slice(end), { isBegun });
  rewrite(text, end + takes);
  last = { text: beforeCursor(), soft: text.endsWith(" ") && "space", isChosen: true };
}

/** Makes the message begin with `text` in place of all before `end`, by the least change. */
function rewrite(text, end, inputType) {
  const old = message.value;
  let same = 0;
  while (same < end && old[same] === text[same]) same += 1;
  replace(message, text.slice(same), same, end, inputType);
}

export function insertPhrase(phrase, start = message.selectionStart, end = message.selectionEnd) {
  insert(cased(message.value.slice(0, start), phrase), start, end);
}

/** As the next letter will find it, with any space that it will be given. */
export const beforeNextLetter = () => beforeCursor() + (last.soft && last.text === beforeCursor() && last.text.endsWith(".") ? " " : "");

export const isJustChosen = () => last.isChosen && last.text === beforeCursor();
