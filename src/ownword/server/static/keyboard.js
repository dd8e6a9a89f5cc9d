// The on-screen keyboard, and the choices that take its place in a scan by likelihood.
// Keys type into the field that was used last.

import { all, button, byId, isShown, make } from "./dom.js";
import { message, replace, showCursor, undo } from "./editor.js";
import { opensSentence } from "./spacing.js";
import { state, watch } from "./state.js";
import { accept, onAnswer } from "./suggestions.js";
import { beforeNextLetter, isJustChosen } from "./typing.js";

const LABELS = { "←": "Move left", "→": "Move right", 123: "123, numbers and symbols", abc: "abc, letters" };
const FIELDS = "textarea, input:not([type=file])";

const characters = new Intl.Segmenter();
let built = null; // the name of the layout that the keyboard has
let hasSymbols = false;
let isShifted = false;
let lastField = null;
let latest = { rows: [], likely_keys: [] }; // the server's answer for the message

export function startKeyboard() {
  for (const board of [byId("keyboard"), byId("choices")]) {
    board.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the cursor
  }
  addEventListener("focusin", ({ target }) => {
    if (!target.matches(FIELDS)) return;
    lastField = target;
    show();
  });
  const shiftForSentence = () => {
    isShifted = opensSentence(beforeNextLetter());
    show();
  };
  message.addEventListener("input", shiftForSentence);
  for (const name of ["open", "close"]) byId("write").addEventListener(name, () => queueMicrotask(show));
  onAnswer((answer) => {
    latest = answer;
    byId("choices").replaceChildren(...answer.rows.map(rowOf));
    show();
  });
  shiftForSentence();
  watch(show);
}

const currentField = () => (lastField?.isConnected && isShown(lastField) ? lastField : all(FIELDS).find(isShown));

function rowOf(choices) {
  const buttons = choices.map((choice) => {
    const element = button(choice.word ?? "", () => (choice.word ? accept(choice) : type(element.dataset.key)));
    if (choice.word) element.classList.add("word");
    else element.dataset.key = choice;
    return element;
  });
  return make("div", { "data-row": "" }, ...buttons);
}

function show() {
  const { keyboard, scanning, scan_layout, dwell } = state.settings;
  const isWriting = currentField() === message;
  const isByLikelihood = scanning && isWriting && !hasSymbols && latest.rows.length > 0;
  byId("choices").hidden = !isByLikelihood;
  byId("keyboard").hidden = !keyboard || isByLikelihood;
  message.inputMode = keyboard || isByLikelihood ? "none" : "text"; // or a tablet adds its own

  const layout = hasSymbols ? "symbols" : scanning && scan_layout === "frequency" ? "frequency" : "qwerty";
  if (layout !== built) byId("keyboard").replaceChildren(...state.keyboards[layout].map(rowOf));
  built = layout;
  for (const key of all("[data-key]")) {
    const name = key.dataset.key;
    key.textContent = name === "Word" ? "Delete word" : name.length === 1 && isShifted ? name.toUpperCase() : name;
    key.classList.toggle("named", name.length > 1);
    key.classList.toggle("wide", name === "Space");
    key.classList.toggle("likely", dwell && isWriting && latest.likely_keys.includes(name === "Space" ? " " : name));
    key.ariaLabel = LABELS[name] ?? null;
    key.ariaPressed = name === "Shift" ? isShifted : null;
    key.toggleAttribute("data-repeats", !["Shift", "123", "abc", "Word"].includes(name));
  }
}

function type(name) {
  if (name === "Shift") isShifted = !isShifted;
  else if (name === "123" || name === "abc") hasSymbols = name === "123";
  else {
    const field = currentField();
    const text = isShifted && name.length === 1 ? name.toUpperCase() : name;
    isShifted = false;
    if (field && !field.readOnly) edit(field, text);
  }
  show();
}

function edit(field, name) {
  const { selectionStart: start, selectionEnd: end, value } = field;
  const around = characters.segment(value);
  const previous = around.containing(start - 1)?.index ?? 0;
  if (name === "←" || name === "→") {
    const cursor = name === "←" ? previous : end + (around.containing(end)?.segment.length ?? 0);
    field.setSelectionRange(cursor, cursor);
    showCursor(field);
  } else if (name === "Delete" && field === message && state.settings.scanning && isJustChosen()) {
    undo(); // a mistimed press takes one more to put right
  } else if (name === "Delete" || name === "Word") {
    const wordStart = value.slice(0, start).trimEnd().search(/\S*$/);
    const from = start < end ? start : name === "Word" ? wordStart : previous;
    if (from < end) replace(field, "", from, end, "deleteContentBackward");
  } else if (name !== "Enter" || field.matches("textarea")) {
    const text = { Space: " ", Enter: "\n" }[name] ?? name;
    replace(field, text, start, end, "insertText");
  }
}
