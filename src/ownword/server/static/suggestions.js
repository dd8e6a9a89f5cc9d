// The five suggestions. A word stays in its place for as long as it is offered.

import { conversation, earlierTurns } from "./conversation.js";
import { button, byId, make } from "./dom.js";
import { beforeCursor, message } from "./editor.js";
import { ask, connection } from "./server.js";
import { state, watch } from "./state.js";
import { whenSteady } from "./steady.js";
import { insert } from "./typing.js";

const CONTEXT = 20_000; // characters
const ANNOUNCE_MS = 700;
const NOTHING = { suggestions: [], phrases: [], likely_keys: [], rows: [] };
const IN_WORD = /[\p{L}\p{M}\p{N}'’]$/u;

const slots = [0, 1, 2, 3, 4].map((place) => ({ place, word: make("span"), suggestion: null }));
const viewers = [];
const passed = new Map(); // for each beginning of this word, the words that a scan had been shown
let asked = null; // the text of the latest answer
let answered = null; // and of the one on show
let asking = null;
let isStale = false;
let announcing = null;
let nextWordAt = -1; // characters from the end, to a word that is being typed in front of

/** Calls `show` with each answer of the server's as it goes on show. */
export const onAnswer = (show) => viewers.push(show);

export function startSuggestions() {
  for (const slot of slots) {
    slot.button = button(slot.word, () => accept(slot.suggestion));
    slot.button.append(make("kbd", { "aria-hidden": true, "data-shortcut": `F${slot.place + 1}` }));
    slot.button.setAttribute("aria-keyshortcuts", `F${slot.place + 1} Control+${slot.place + 1}`);
    byId("suggestions").append(slot.button);
  }
  showWords([]);
  const basis = () => `${state.revision} ${state.settings.scanning} ${state.settings.scan_layout}`;
  let lastBasis = basis();
  watch(() => {
    if (lastBasis === basis()) return;
    lastBasis = basis();
    suggestAfresh();
  });
  message.addEventListener("beforeinput", noteNextWord);
  message.addEventListener("input", update);
  for (const target of [document, message]) target.addEventListener("selectionchange", update);
  connection.addEventListener("back", suggestAfresh);
  conversation.addEventListener("change", suggestAfresh);
  byId("write").addEventListener("open", suggestAfresh);
  addEventListener("keydown", (event) => {
    const digit = (event.ctrlKey && !event.altKey ? /^Digit([1-5])$/ : /^F([1-5])$/).exec(event.code);
    if (!digit || byId("write").hidden) return;
    event.preventDefault();
    if (!event.repeat) byId(byId("expansions").hidden ? "suggestions" : "expansions").children[digit[1] - 1]?.click();
  });
}

export function suggestAfresh() {
  isStale = true; // those on show can still be chosen meanwhile
  update();
}

/** Resolves when what is on show is for the text as it stands. One question is out at a time. */
export function update() {
  if (isStale || asked !== beforeCursor()) asking ??= keepUp();
  return asking;
}

async function keepUp() {
  await null; // so that every listener has had its turn with the text
  try {
    while (isStale || asked !== beforeCursor()) {
      isStale = false;
      const text = beforeCursor();
      // A scan begins only once the answer is here, so it waits for the best. A key does not.
      const answer = await offersFor(text, state.settings.scanning);
      asked = text;
      show(text, answer);
      if (answer.may_improve) improve(text);
    }
  } catch (error) {
    asked = beforeCursor();
    show(asked, NOTHING);
    throw error;
  } finally {
    asking = null;
  }
}

let isImproving = false;

/** With the large model. If a key comes first, its answer is asked for again, and is then ready. */
async function improve(text) {
  if (isImproving) return;
  isImproving = true;
  await offersFor(text, true).finally(() => (isImproving = false));
  suggestAfresh();
}

async function offersFor(text, waits) {
  const tail = text.slice(-CONTEXT).toWellFormed();
  const { scanning, scan_layout } = state.settings;
  const scan = scanning ? { passed: passedBefore(text), layout: scan_layout ?? "qwerty" } : {};
  const answer = await ask("suggest", { text: tail, after: earlierTurns(), waits, ...scan });
  // The server counts code points, and a string's indices do not.
  for (const each of [...answer.suggestions, ...answer.phrases, ...wordsIn(answer.rows)]) {
    each.from = text.length - [...tail].slice(each.start).join("").length;
  }
  return answer;
}

const wordsIn = (rows) => rows.flat().filter((choice) => choice.word);
const passedBefore = (text) => (IN_WORD.test(text.slice(-2)) && passed.get(text.slice(0, -1))) || [];

/** For a new text at once, as what is on show no longer fits. */
function show(text, answer) {
  whenSteady("suggestions", () => {
    answered = text;
    if (!IN_WORD.test(text.slice(-2))) passed.clear();
    const words = answer.rows.length ? wordsIn(answer.rows) : answer.suggestions;
    if (state.settings.scanning) passed.set(text, [...passedBefore(text), ...words.map(({ word }) => word)]);
    showWords(answer.suggestions);
    for (const viewer of viewers) viewer(answer);
  }, { atOnce: text !== answered });
}

function showWords(suggestions) {
  const waiting = new Map(suggestions.map((each) => [each.word, each]));
  for (const slot of slots) {
    // In a scan the first place is the quickest to reach, so the likeliest word has it.
    slot.suggestion = state.settings.scanning ? undefined : waiting.get(slot.suggestion?.word);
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

/** It takes the word or phrase that is on show, even if a letter has been typed since. */
export function accept(suggestion, put = insert) {
  if (!suggestion || answered === null) return;
  const [before, cursor] = [beforeCursor(), message.selectionStart];
  const isSameWord = before.startsWith(answered.slice(0, suggestion.from)) && !/\s/.test(before.slice(suggestion.from));
  if (isSameWord) put(suggestion.word, suggestion.from, Math.max(message.selectionEnd, cursor + restOfWord(suggestion).length));
}

function noteNextWord() {
  if (!IN_WORD.test(beforeCursor().slice(-2))) nextWordAt = message.value.length - message.selectionEnd;
}

/** What follows the cursor and is part of the word being replaced, and not a word of its own. */
function restOfWord({ word, from }) {
  const cursor = message.selectionStart;
  const [rest] = /^[\p{L}\p{M}\p{N}'’]*/u.exec(message.value.slice(cursor));
  const [meant, typed] = [word, message.value.slice(from, cursor)].map((text) => text.toLowerCase());
  if (!typed) return "";
  if (/^['’]/.test(rest)) return /['’]/.test(word) ? rest : "";
  if (nextWordAt === message.value.length - cursor) return "";
  const shared = [...rest.toLowerCase()].filter((letter) => meant.slice(typed.length - 1).includes(letter));
  return 3 * shared.length >= 2 * rest.length ? rest : "";
}
