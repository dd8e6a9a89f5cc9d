// Whole phrases: replies, the rest of a phrase, and what initials stand for. None is spoken unasked.

import { conversation, earlierTurns, isSaid, isTheirTurnLast } from "./conversation.js";
import { button, byId, fill, make, onPress } from "./dom.js";
import { beforeCursor, clear, message } from "./editor.js";
import { tell } from "./notices.js";
import { ask, failing } from "./server.js";
import { whenSteady } from "./steady.js";
import { accept, onAnswer } from "./suggestions.js";
import { insertPhrase } from "./typing.js";

const SENTENCE = /(?<=^|\n|[.!?] )(?:(?![.!?] \S)[^\n])*$/;

let replies = [];
let phrases = [];
let shown = null;
let expanded = null; // the `phrase` that initials became, where it is `from`, and the `text` then

export function startOffers() {
  onPress("expand", expand);
  addEventListener("keydown", (event) => {
    if (byId("write").hidden || event.repeat) return;
    if (event.key === "F8") expand();
    if (event.key === "Escape") showExpansions([]);
  });
  message.addEventListener("input", () => showExpansions([]));
  conversation.addEventListener("change", askForReplies);
  onAnswer((answer) => {
    phrases = answer.phrases;
    showOffers();
  });
}

/** If the person is free to reply, a scan waits for the replies and begins with them. */
function askForReplies() {
  const after = isTheirTurnLast() && earlierTurns();
  replies = [];
  whenSteady("replies", showOffers);
  if (!after) return;
  const arrival = ask("replies", { text: after }).then((found) => {
    if (after !== (isTheirTurnLast() && earlierTurns())) return;
    whenSteady("replies", () => {
      replies = found;
      showOffers();
    });
  });
  if (isFree()) dispatchEvent(new CustomEvent("rearranged", { detail: arrival }));
}

const isFree = () => !message.value.trim() || isSaid();

function showOffers() {
  const reply = (text) => () => {
    if (isFree()) clear(); // a letter may have been typed since the button was made
    insertPhrase(text);
  };
  const isReplying = replies.length > 0 && isFree();
  let offers = phrases.map((each) => button(each.word, () => accept(each, insertPhrase)));
  if (isReplying) offers = replies.map((text) => button(text, reply(text)));
  else if (expanded?.text === message.value) {
    const words = expanded.phrase.split(/\s+/).map((word, index) => button(word, () => offerOthers(index), `Change ${word}`));
    offers = [make("span", { class: "hint" }, "Change a word:"), ...words];
  }
  const row = byId("offers");
  row.toggleAttribute("data-first", isReplying);
  // The same buttons stay, as a press may have begun on one.
  const showing = JSON.stringify([beforeCursor(), offers.map((each) => each.textContent)]);
  if (showing !== shown) fill(row, offers);
  shown = showing;
}

/** The sentence that ends at the cursor is taken for initials. */
function expand() {
  const before = beforeCursor();
  const [initials] = SENTENCE.exec(before.slice(-1000)) ?? [""];
  if (!/[\p{L}\p{N}]/u.test(initials)) return tell("First type the first letter of each word, as iwtgtb.");
  const from = before.length - initials.trimStart().length;
  return offer("expand", { text: initials.toWellFormed() }, from, before.length);
}

function offerOthers(index) {
  const { phrase, from } = expanded;
  return offer("replacements", { text: phrase, index }, from, from + phrase.length);
}

async function offer(path, question, from, to) {
  const text = message.value;
  const after = `${earlierTurns()}\n${text.slice(0, from).slice(-1000).toWellFormed()}`;
  const found = await ask(path, { ...question, after }).catch(failing("expanded"));
  if (text !== message.value) return;
  if (!found.length) return tell("Nothing else fits. Change it with the keyboard.");
  showExpansions(found.map((phrase) => button(phrase, () => {
    insertPhrase(phrase, from, to);
    expanded = { phrase, from, text: message.value };
    showOffers();
  })));
}

function showExpansions(buttons) {
  const list = byId("expansions");
  if (list.hidden && !buttons.length) return;
  fill(list, buttons.length ? [...buttons, button("None of these", () => showExpansions([]))] : []);
  list.hidden = !buttons.length;
  byId("offered").textContent = buttons.map((each, place) => `${place + 1} ${each.textContent}`).join(", ");
  list.dispatchEvent(new Event("rearranged", { bubbles: true }));
}
