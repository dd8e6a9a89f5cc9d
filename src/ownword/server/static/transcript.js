// The rows of the Listen tab: each is a phrase to check, repeat, keep or remove.

import { noteSaid } from "./conversation.js";
import { all, button, byId, make, onPress } from "./dom.js";
import { complain, tell } from "./notices.js";
import { ask } from "./server.js";
import { speak } from "./speech.js";
import { change, erasure, state, thisTab } from "./state.js";

const MOST_ROWS = 50; // as each holds its sound
const DOUBLE_MS = 600; // the second of a double tap would remove the row that slid up

const list = byId("transcript");
let latest = null; // the field of the last phrase that had words
let removedAt = -Infinity;

export function startTranscript() {
  for (const text of thisTab.recall("transcript", []).toReversed()) addPhrase({ text });
  onPress("clear-transcript", clear);
  erasure.addEventListener("erased", clear);
}

/** As it now stands, since it may have been corrected or removed while it waited for a yes. */
export const repeatLatest = () => latest?.isConnected && repeat(latest.value);

function repeat(text) {
  if (!text.trim()) return tell("Type the words first.");
  noteSaid(text, text);
  return speak(text);
}

export const addNote = (text) => addRow(make("span", { class: "what hint" }, text));

/** From one of the server's events, with its `wav`. */
export function addPhrase({ wav, takesYes, ...heard }) {
  const field = make("textarea", { "aria-label": "Phrase heard; correct it here", rows: 1, maxlength: 1000 });
  const doubts = make("div", { class: "row doubts", "data-row": "" });
  let kept = null;
  const keep = button("Keep to learn from", async () => {
    const said = field.value;
    await change(`recordings?${new URLSearchParams({ text: said })}`, wav);
    kept = said;
    update();
    field.focus();
    tell("Kept. It will be learnt when you next train.");
  });
  const retry = button("Try again", async () => {
    retry.hidden = true;
    show(await ask("transcribe", wav).catch((error) => (complain(error), heard)));
  });
  const item = addRow(field, button("Repeat", () => repeat(field.value)), keep, retry);
  item.append(doubts);
  if (heard.event === "text") latest = field;
  field.addEventListener("input", () => {
    doubts.replaceChildren();
    update();
  });
  show(heard);

  function show({ event, text = "", doubtful = [], alternatives = [], is_whole = true }) {
    retry.hidden = event !== "failed";
    field.placeholder = retry.hidden ? "No words heard. Type them, to teach them." : "Not written down yet.";
    field.value ||= text;
    const isSure = !text || (is_whole && !doubtful.length);
    const choose = (other) => button(other, () => {
      field.value = other;
      field.focus();
      field.dispatchEvent(new Event("input"));
      if (state.settings.repeats) return repeat(other);
    }, `Change to: ${other}`);
    const marked = text.split(" ").flatMap((word, place) => [" ", doubtful.includes(place) ? make("mark", {}, word) : word]);
    const warning = make("span", { class: "hint" }, is_whole ? "Check:" : "Some of it was not heard. Check:", ...marked);
    doubts.replaceChildren(...(isSure ? [] : [warning]), ...alternatives.map(choose));
    const ways = `${takesYes ? "say “yes” within ten seconds, or " : ""}press Repeat`;
    if (text && event && state.settings.repeats) tell(isSure ? "" : `That may be misheard. To have it spoken, ${ways}.`);
    if (event) byId("heard").textContent = isSure ? text : `Perhaps: ${text}`;
    update();
  }

  function update() {
    keep.hidden = !wav || !field.value.trim() || field.value === kept;
    remember();
  }
}

function addRow(...parts) {
  const remove = button("Remove", ({ timeStamp }) => {
    if (timeStamp - removedAt < DOUBLE_MS) return;
    removedAt = timeStamp;
    item.remove();
    byId("listen-toggle").focus({ preventScroll: true });
    remember();
  });
  const item = make("li", { class: "row", "data-row": "" }, ...parts, remove);
  list.prepend(item);
  list.children[MOST_ROWS]?.remove();
  remember();
  return item;
}

function clear() {
  list.replaceChildren();
  byId("heard").textContent = "";
  remember();
}

/** Its words outlast a reload. Its sound does not. */
function remember() {
  thisTab.remember("transcript", all("textarea", list).map((field) => field.value).filter(Boolean));
  byId("clear-transcript").hidden = !list.children.length;
}
