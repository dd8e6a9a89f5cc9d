// The on-screen keyboard. It types into the field that was used last.

import { all, button, byId, isShown, make } from "./dom.js";
import { beforeCursor, replace } from "./editor.js";
import { state, watch } from "./state.js";

const LETTERS = [
  "q w e r t y u i o p Delete",
  "a s d f g h j k l ' Enter",
  "Shift z x c v b n m , . ?",
  "123 ← Space → Word",
];
const SYMBOLS = [
  "1 2 3 4 5 6 7 8 9 0 Delete",
  "@ # $ £ € % & + = / Enter",
  "é ( ) \" : ; - _ , . !",
  "abc ← Space → Word",
];
const LABELS = { "←": "Move left", "→": "Move right", 123: "123, numbers and symbols", abc: "abc, letters" };
const FIELDS = "textarea, input:not([type=file])";

const characters = new Intl.Segmenter();
const keys = [];
let layout = LETTERS;
let isShifted = false;
let lastField = null;

export function startKeyboard() {
  const board = byId("keyboard");
  for (const [line, names] of LETTERS.entries()) {
    const buttons = names.split(" ").map((_, place) => {
      const name = () => layout[line].split(" ")[place];
      const key = button("", () => type(name()));
      keys.push({ key, name });
      return key;
    });
    board.append(make("div", { "data-row": "" }, ...buttons));
  }
  label();
  board.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the cursor
  addEventListener("focusin", ({ target }) => {
    if (target.matches(FIELDS)) lastField = target;
  });
  byId("message").addEventListener("input", shiftForSentence);
  shiftForSentence();
  watch(() => {
    board.hidden = !state.settings.keyboard;
    byId("message").inputMode = board.hidden ? "text" : "none"; // or a tablet adds its own
  });
}

function shiftForSentence() {
  isShifted = /(^|[.!?]\s|\n)\s*$/.test(beforeCursor().slice(-20));
  label();
}

function label() {
  for (const { key, name } of keys) {
    const text = name();
    key.textContent = text === "Word" ? "Delete word" : text.length === 1 && isShifted ? text.toUpperCase() : text;
    key.classList.toggle("named", text.length > 1);
    key.classList.toggle("wide", text === "Space");
    key.ariaLabel = LABELS[text] ?? null;
    key.ariaPressed = text === "Shift" ? isShifted : null;
    key.toggleAttribute("data-repeats", !["Shift", "123", "abc", "Word"].includes(text));
  }
}

function type(name) {
  if (name === "Shift") isShifted = !isShifted;
  else if (name === "123" || name === "abc") layout = name === "abc" ? LETTERS : SYMBOLS;
  else {
    const field = lastField?.isConnected && isShown(lastField) ? lastField : all(FIELDS).find(isShown);
    const text = isShifted && name.length === 1 ? name.toUpperCase() : name;
    isShifted = false;
    if (field && !field.readOnly) edit(field, text);
  }
  label();
}

function edit(field, name) {
  const { selectionStart: start, selectionEnd: end, value } = field;
  const around = characters.segment(value);
  const previous = around.containing(start - 1)?.index ?? 0;
  if (name === "←" || name === "→") {
    const cursor = name === "←" ? previous : end + (around.containing(end)?.segment.length ?? 0);
    field.setSelectionRange(cursor, cursor);
  } else if (name === "Delete" || name === "Word") {
    const wordStart = value.slice(0, start).trimEnd().search(/\S*$/);
    const from = start < end ? start : name === "Word" ? wordStart : previous;
    if (from < end) replace(field, "", from, end, "deleteContentBackward");
  } else if (name !== "Enter" || field.matches("textarea")) {
    const text = { Space: " ", Enter: "\n" }[name] ?? name;
    replace(field, text, start, end, "insertText");
  }
}
