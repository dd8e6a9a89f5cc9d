// The message being written: its draft, and its history.

import { byId, make } from "./dom.js";
import { erasure, key, recall, remember, state, thisTab } from "./state.js";

const MOST_UNDONE = 500, MOST_KEPT = 500_000; // steps; and characters of them that outlast a reload

export const message = byId("message");
let past = [];
let present = null;
let future = [];
let isInWord = false;
let isReplaced = false; // whether the change under way leaves nothing of the text

export const beforeCursor = () => message.value.slice(0, message.selectionStart);

/** A message keeps its `id` when it is corrected. It `isPrivate` if any was written in a pause. */
export const identity = () => recall("identity", null) ?? newIdentity();

export function makePrivate() {
  const { id } = identity();
  remember("identity", { id, isPrivate: true });
  for (const step of [present, ...past, ...future]) step.isPrivate ||= step.id === id;
  keepPast();
}

export function startEditor() {
  message.value = recall("draft", "") + message.value; // they may have begun before this loaded
  past = thisTab.recall("past", []);
  present = snapshot();
  message.addEventListener("beforeinput", () => {
    present = snapshot(); // the cursor may have moved
    isReplaced = message.selectionEnd - message.selectionStart === message.value.length;
  });
  message.addEventListener("input", (event) => {
    if (!["historyUndo", "insertSpacing"].includes(event.inputType)) noteChange(event);
    present = snapshot();
    remember("draft", message.value);
  });
  addEventListener("storage", (event) => {
    if (event.key !== key("draft")) return; // it was changed in another tab
    addStep();
    message.value = recall("draft", "");
    present = snapshot();
  });
  message.addEventListener("keydown", (event) => {
    const letter = (event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase();
    if (letter !== "z" && letter !== "y") return;
    event.preventDefault();
    (letter === "y" || event.shiftKey ? redo : undo)();
  });
  erasure.addEventListener("erased", () => {
    [past, future] = [[], []];
    keepPast();
  });
}

/** Puts text into any field, as typing would. */
export function replace(field, text, start, end, inputType = "insertReplacementText") {
  field.dispatchEvent(new InputEvent("beforeinput"));
  field.setRangeText(text, start, end, "end");
  showCursor(field);
  field.dispatchEvent(new InputEvent("input", { inputType, data: text, bubbles: true }));
}

/** A browser follows the cursor only for real keys. A copy that ends there shows how far down it is. */
export function showCursor(field) {
  if (!field.matches("textarea") || field.scrollHeight <= field.clientHeight) return;
  const { font, padding, paddingTop, paddingBottom, lineHeight } = getComputedStyle(field);
  const rest = /^\S*/.exec(field.value.slice(field.selectionEnd))[0];
  const copy = make("div", { class: "measure" }, `${field.value.slice(0, field.selectionEnd)}${rest || "\u200b"}`);
  Object.assign(copy.style, { font, padding, width: `${field.clientWidth}px` });
  document.body.append(copy);
  const bottom = copy.offsetHeight;
  copy.remove();
  const top = bottom - [paddingTop, paddingBottom, lineHeight].map(parseFloat).reduce((sum, each) => sum + each);
  field.scrollTop = Math.min(top, Math.max(field.scrollTop, bottom - field.clientHeight));
}

export const undo = () => travel(past, future);
export const redo = () => travel(future, past);

function travel(from, to) {
  if (!from.length) return;
  const { text, cursor, id, isPrivate } = from.pop();
  to.push(snapshot());
  keepPast();
  remember("identity", { id, isPrivate });
  message.value = text;
  isInWord = false;
  replace(message, "", cursor, cursor, "historyUndo");
}

export function clear() {
  if (message.value) replace(message, "", 0, message.value.length);
}

function noteChange(event) {
  // The letters of a word are undone together.
  const isLetter = event.inputType === "insertText" && /^[\p{L}\p{N}']$/u.test(event.data);
  if (!(isLetter && isInWord) || isReplaced) addStep();
  isInWord = isLetter;
  future = [];
  const { id, isPrivate } = present.text.trim() ? identity() : newIdentity();
  remember("identity", { id, isPrivate: !state.settings.learning || (isPrivate && !isReplaced) });
}

function addStep() {
  past = [...past.slice(1 - MOST_UNDONE), present];
  keepPast();
}

function keepPast() {
  let room = MOST_KEPT;
  const lastTooOld = past.findLastIndex(({ text }) => {
    room -= text.length;
    return room < 0;
  });
  thisTab.remember("past", past.slice(lastTooOld + 1));
}

function newIdentity() {
  const fresh = { id: crypto.getRandomValues(new Uint32Array(2)).join("-"), isPrivate: false };
  remember("identity", fresh);
  return fresh;
}

const snapshot = () => ({ text: message.value, cursor: message.selectionStart, ...identity() });
