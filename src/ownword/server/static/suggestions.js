// The five suggestions. A word stays in its place for as long as it is offered.

import { button, byId, make } from "./dom.js";
import { beforeCursor, message, replace } from "./editor.js";
import { ask, connection } from "./server.js";
import { state, watch } from "./state.js";

const CONTEXT = 20_000; // characters
const ANNOUNCE_MS = 700;

const slots = [0, 1, 2, 3, 4].map((place) => ({ place, word: make("span"), suggestion: null }));
let answered = null; // the text that the slots are for
let isAsking = false;
let isStale = false;
let spaceAddedAt = -1;
let announcing = null;
let nextWordAt = -1; // characters from the end, to a word that is being typed in front of

export function startSuggestions() {
  for (const slot of slots) {
    slot.button = button(slot.word, () => accept(slot));
    slot.button.append(make("kbd", { "aria-hidden": true }, `F${slot.place + 1}`));
    slot.button.setAttribute("aria-keyshortcuts", `F${slot.place + 1} Control+${slot.place + 1}`);
    slot.button.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the cursor
    byId("suggestions").append(slot.button);
  }
  show([]);
  let revision = state.revision;
  watch(() => {
    if (revision === state.revision) return;
    revision = state.revision;
    suggestAfresh();
  });
  message.addEventListener("beforeinput", noteNextWord);
  message.addEventListener("input", tuckPunctuation);
  message.addEventListener("input", update);
  for (const target of [document, message]) target.addEventListener("selectionchange", update);
  connection.addEventListener("back", suggestAfresh);
  byId("write").addEventListener("open", suggestAfresh);
  addEventListener("keydown", (event) => {
    const digit = (event.ctrlKey && !event.altKey ? /^Digit([1-5])$/ : /^F([1-5])$/).exec(event.code);
    if (!digit || byId("write").hidden) return;
    event.preventDefault();
    if (!event.repeat) accept(slots[digit[1] - 1]);
  });
}

export function suggestAfresh() {
  isStale = true; // those on show can still be chosen meanwhile
  update();
}

/** One question is out at a time, and the next is about the latest text. */
async function update() {
  if (isAsking) return;
  isAsking = true;
  try {
    while (isStale || answered !== beforeCursor()) {
      isStale = false;
      const text = beforeCursor();
      const tail = text.slice(-CONTEXT).toWellFormed();
      const { suggestions } = await ask("suggest", { text: tail });
      // The server counts code points, and a string's indices do not.
      const typed = (start) => [...tail].slice(start).join("").length;
      show(suggestions.map((each) => ({ ...each, from: text.length - typed(each.start) })));
      answered = text;
    }
  } catch (error) {
    show([]);
    answered = beforeCursor();
    throw error;
  } finally {
    isAsking = false;
  }
}

function show(suggestions) {
  const waiting = new Map(suggestions.map((each) => [each.word, each]));
  for (const slot of slots) {
    slot.suggestion = waiting.get(slot.suggestion?.word);
    waiting.delete(slot.suggestion?.word);
  }
  const rest = waiting.values();
  for (const slot of slots) {
    slot.suggestion ??= rest.next().value;
    slot.word.textContent = slot.suggestion?.word ?? "";
    slot.word.style.setProperty("--letters", slot.word.textContent.length || 1);
    slot.button.setAttribute("aria-label", slot.suggestion?.word ?? "No suggestion");
    slot.button.disabled = !slot.suggestion;
  }
  // For a screen reader, once typing has paused.
  const spoken = slots.filter((slot) => slot.suggestion).map((slot) => `${slot.place + 1} ${slot.suggestion.word}`);
  clearTimeout(announcing);
  announcing = setTimeout(() => (byId("offered").textContent = spoken.join(", ")), ANNOUNCE_MS);
}

/** It takes the word that is on show, even if a letter has been typed since. */
function accept({ suggestion }) {
  if (!suggestion || answered === null) return;
  const [before, cursor] = [beforeCursor(), message.selectionStart];
  const isSameWord = before.startsWith(answered.slice(0, suggestion.from)) && !/\s/.test(before.slice(suggestion.from));
  if (!isSameWord) return;
  const end = Math.max(message.selectionEnd, cursor + restOfWord(suggestion).length);
  const space = /^[.,!?;:]/.test(message.value.slice(end)) ? "" : " ";
  replace(message, suggestion.replacement + space, suggestion.from, end);
  spaceAddedAt = space ? message.selectionStart : -1;
}

function noteNextWord() {
  if (!/[\p{L}\p{M}\p{N}'’]$/u.test(beforeCursor().slice(-2))) nextWordAt = message.value.length - message.selectionEnd;
}

/** What follows the cursor and is part of the word being replaced, and not a word of its own. */
function restOfWord({ word, from }) {
  const cursor = message.selectionStart;
  const [withSpace, rest] = /^([\p{L}\p{M}\p{N}'’]*) ?/u.exec(message.value.slice(cursor));
  const [meant, typed] = [word, message.value.slice(from, cursor)].map((text) => text.toLowerCase());
  if (!typed) return "";
  if (rest && nextWordAt === message.value.length - cursor) return "";
  const shared = [...rest.toLowerCase()].filter((letter) => meant.slice(typed.length - 1).includes(letter));
  return 3 * shared.length >= 2 * rest.length ? withSpace : "";
}

/** "word ." becomes "word. " when the space came with a suggestion. After a digit, 2.5 may be meant. */
function tuckPunctuation(event) {
  const [cursor, added] = [message.selectionStart, spaceAddedAt];
  spaceAddedAt = -1;
  if (event.inputType === "insertText" && cursor === added + 1 && /^[.,!?;:]$/.test(event.data)) {
    const space = /\d/.test(message.value[added - 2]) ? "" : " ";
    replace(message, event.data + space, added - 1, cursor);
  }
}
