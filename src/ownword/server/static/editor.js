// The message being written: its history, and its draft.

import { byId } from "./dom.js";
import { key, recall, remember } from "./state.js";

const MOST_UNDONE = 500;

export const message = byId("message");
const past = [];
let present = { text: "", cursor: 0 };
let isInWord = false;

export const beforeCursor = () => message.value.slice(0, message.selectionStart);

export function startEditor() {
  message.value = recall("draft", "") + message.value; // they may have begun before this loaded
  present = snapshot();
  message.addEventListener("beforeinput", () => (present = snapshot())); // the cursor may have moved
  message.addEventListener("input", (event) => {
    if (event.inputType !== "historyUndo") {
      // The letters of a word are undone together.
      const isLetter = event.inputType === "insertText" && /^[\p{L}\p{N}']$/u.test(event.data);
      if (!(isLetter && isInWord)) past.push(present);
      past.splice(0, past.length - MOST_UNDONE);
      isInWord = isLetter;
    }
    present = snapshot();
    remember("draft", message.value);
  });
  addEventListener("storage", (event) => {
    if (event.key !== key("draft")) return; // it was changed in another tab
    past.push(present);
    message.value = recall("draft", "");
    present = snapshot();
  });
  message.addEventListener("keydown", (event) => {
    if ((event.ctrlKey || event.metaKey) && event.key === "z" && !event.shiftKey) {
      event.preventDefault();
      undo();
    }
  });
}

/** Puts text into any field, as typing would. */
export function replace(field, text, start, end, inputType = "insertReplacementText") {
  field.dispatchEvent(new InputEvent("beforeinput"));
  field.setRangeText(text, start, end, "end");
  if (field.selectionEnd === field.value.length) field.scrollTop = field.scrollHeight;
  field.dispatchEvent(new InputEvent("input", { inputType, data: text, bubbles: true }));
}

export function undo() {
  if (!past.length) return;
  const { text, cursor } = past.pop();
  message.value = text;
  isInWord = false;
  replace(message, "", cursor, cursor, "historyUndo");
}

const snapshot = () => ({ text: message.value, cursor: message.selectionStart });
