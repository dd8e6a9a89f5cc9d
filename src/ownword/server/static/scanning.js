// Reaching every button with one switch or two: first its row is chosen, and then the button.

import { PRESSABLE, all, byId, isShown, press } from "./dom.js";
import { cue } from "./speech.js";
import { setSetting, state, watch } from "./state.js";
import { hold } from "./steady.js";
import { onAnswer, update } from "./suggestions.js";
import { isJustChosen } from "./typing.js";

const STOP = "button.live"; // while it records, nothing else is scanned
const REPEATS = ["Delete", "←", "→"]; // stay lit, so that another press does it again
const PASSES = 2; // through a row, before going back to the rows
const FIRST_LINGERS = 1.5; // there is no rhythm yet to catch it by
const LONGEST_WAIT_MS = 2000; // for suggestions
const SPOKEN = { ".": "full stop", ",": "comma", "?": "question mark", "'": "apostrophe" };
const AIMED_MS = 1500; // since the pointer moved

let pointer = null;
let movedAt = -Infinity;
let isSwitch = false; // whether the click under way is a switch's
let row = null; // the chosen one, while its buttons are scanned
let place = 0;
let lit = null;
let timer = null;
let isOn = false;
let isTyped = false; // whether the latest text came from real keys
let pressedAt = -Infinity;
let round = 0; // goes up at each new start

export function startScanning() {
  let mode = null;
  watch(() => {
    const { scanning, stepping } = state.settings;
    if (mode === `${scanning} ${stepping}`) return;
    [mode, isOn] = [`${scanning} ${stepping}`, scanning];
    restart();
  });
  addEventListener("rearranged", ({ detail }) => restart({ after: detail }));
  // With two switches the first row stays lit while it is made afresh.
  onAnswer(() => queueMicrotask(() => lit && !lit.isConnected && show()));
  addEventListener("keydown", onKey, { capture: true });
  addEventListener("input", ({ isTrusted }) => (isTyped = isTrusted));
  addEventListener("keyup", onKey, { capture: true });
  addEventListener("pointermove", ({ screenX, screenY, timeStamp }) => {
    const position = `${screenX} ${screenY}`;
    if (position !== pointer) movedAt = timeStamp;
    pointer = position;
  });
  for (const name of ["pointerdown", "mousedown", "click", "contextmenu"]) addEventListener(name, onClick, { capture: true });
}

/** Many switches send a click, wherever the pointer happens to be. A helper aims theirs. */
function onClick(event) {
  if (!event.isTrusted) return;
  if (event.type === "pointerdown") {
    const isAimed = event.pointerType === "touch" || event.timeStamp - movedAt < AIMED_MS;
    isSwitch = isOn && !(isAimed && event.target.closest("button, label, input, textarea, select"));
    if (isSwitch) onSwitch(event, event.button === 0);
  }
  if (!isSwitch) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.type === "click" || event.type === "contextmenu") isSwitch = false;
}

function onKey(event) {
  if (!isOn) return;
  if (event.key === "Escape" && event.type === "keydown" && !event.repeat && !overlay()) setSetting("scanning", false);
  if ((event.key !== " " && event.key !== "Enter") || (isTyped && isPartnerTyping(event))) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.type === "keydown" && !event.repeat) onSwitch(event, event.key === " ");
}

/** Their Space and Enter are no switch. A second Space is, in case they have left words in the field. */
const isPartnerTyping = ({ target, key }) => target.id === "their-words" && (key === "Enter" ? /\S/ : /\S$/).test(target.value);

const overlay = () => all("dialog[open], #expansions").find(isShown);

/** With two switches, the first moves on and the second chooses. */
function onSwitch({ timeStamp }, isFirst) {
  const isBounce = timeStamp - pressedAt < 1000 * state.settings.bounce_seconds;
  if (isBounce || !lit) return;
  pressedAt = timeStamp;
  if (state.settings.stepping && isFirst && !all(STOP).length) advance();
  else choose();
}

const within = (part) => (part.matches(PRESSABLE) ? [part] : all(PRESSABLE, part).filter(isShown));

/** In typing, suggestions come first and then the keyboard. The top of the page comes last. */
function rows() {
  if (all(STOP).length) return all(STOP);
  if (overlay()) return within(overlay()); // each of its buttons is a row
  const isTyping = !byId("write").hidden || document.activeElement.matches("input, textarea");
  const order = ["[data-first]", "#suggestions", "#choices", isTyping && "#keyboard", "#panels", "header", "#keyboard"];
  const rank = (part) => order.findIndex((place) => place && part.closest(place));
  const targets = all(PRESSABLE).filter((each) => isShown(each) && each.id !== "message");
  const found = new Set(targets.map((each) => each.closest("[data-row]") ?? each));
  return [...found].sort((one, other) => rank(one) - rank(other));
}

/** From the top, once the suggestions have caught up. A `key` to repeat is lit first. */
async function restart({ key, after } = {}) {
  round += 1;
  const mine = round;
  clearTimeout(timer);
  light(null);
  hold("scan", false);
  if (!isOn) return;
  await Promise.race([Promise.allSettled([update(), after]), new Promise((resolve) => setTimeout(resolve, LONGEST_WAIT_MS))]);
  if (mine !== round) return;
  const again = key && all("[data-key]").find((each) => each.dataset.key === key && isShown(each));
  [row, place] = [null, again ? -1 : 0];
  show(again);
}

function show(part) {
  const count = (row ? within(row) : rows()).length;
  if (row && place >= PASSES * count) return restart();
  if (!row && place >= count) place = 0;
  const { stepping, scan_seconds } = state.settings;
  if (!row && !place) hold("scan", false); // between rounds, what has been waiting can be shown
  const parts = row ? within(row) : rows();
  light(part || parts[place % parts.length]);
  hold("scan", !stepping || Boolean(row || place));
  clearTimeout(timer);
  if (!stepping) timer = setTimeout(advance, 1000 * scan_seconds * (place > 0 ? 1 : FIRST_LINGERS));
}

function advance() {
  place += 1;
  show();
}

function choose() {
  if (all(STOP).length) light(all(STOP)[0]);
  const targets = lit.isConnected && isShown(lit) ? within(lit) : [];
  // In a list, one late press must not delete the next thing.
  if (targets.length > 1 || (targets.length && lit.matches("li"))) {
    [row, place] = [lit, 0];
    return show();
  }
  const key = targets[0]?.dataset.key;
  const repeats = REPEATS.includes(key) && !(key === "Delete" && isJustChosen());
  if (targets.length) press(targets[0], "scanning");
  restart({ key: repeats && key });
}

function light(part) {
  lit?.classList.remove("scanned");
  lit = part;
  lit?.classList.add("scanned");
  lit?.scrollIntoView({ block: "nearest" });
  if (lit && state.settings.cues && !all(`${STOP}, .listening`).length) cue(nameOf(lit));
}

/** A row is named by its first few buttons. */
function nameOf(part) {
  const label = (each) => each.ariaLabel ?? each.labels?.[0]?.textContent ?? each.textContent;
  return within(part).slice(0, 3).map((each) => SPOKEN[label(each)] ?? label(each)).join(", ");
}
