// Reaching every button with one switch: first its row is chosen, and then the button.

import { PRESSABLE, all, isShown, press } from "./dom.js";
import { setSetting, state, watch } from "./state.js";

const PASSES = 2; // through a row, before going back to the rows
const FIRST_LINGERS = 1.5; // there is no rhythm yet to catch it by
const AIMED_MS = 1500; // since the pointer moved

let [movedAt, isSwitch] = [-Infinity, false];
let [row, place, lit, timer] = [null, 0, null, null];

export function startScanning() {
  watch(() => {
    if (state.settings.scanning === Boolean(timer)) return;
    if (state.settings.scanning) return start(null);
    timer = clearTimeout(timer);
    light(null);
  });
  addEventListener("keydown", onKey, { capture: true });
  addEventListener("keyup", onKey, { capture: true });
  addEventListener("pointermove", (event) => (event.movementX || event.movementY) && (movedAt = event.timeStamp));
  for (const name of ["pointerdown", "mousedown", "click"]) addEventListener(name, onClick, { capture: true });
}

/** Many switches send a click, wherever the pointer happens to be. A helper aims theirs. */
function onClick(event) {
  if (!event.isTrusted) return;
  if (event.type === "pointerdown") {
    const isAimed = event.pointerType === "touch" || event.timeStamp - movedAt < AIMED_MS;
    isSwitch = Boolean(timer) && !(isAimed && event.target.closest("button, label, input, textarea, select"));
    if (isSwitch) choose();
  }
  if (!isSwitch) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.type === "click") isSwitch = false;
}

function onKey(event) {
  if (!timer) return;
  if (event.key === "Escape") return void setSetting("scanning", false);
  if (event.key !== " " && event.key !== "Enter") return;
  event.preventDefault();
  event.stopPropagation();
  if (event.type === "keydown" && !event.repeat) choose();
}

const within = (part) => (part.matches(PRESSABLE) ? [part] : all(PRESSABLE, part).filter(isShown));

/** Suggestions come first, then the keyboard, then the rest, and last the top of the page. */
function rows() {
  const rank = (part) => (part.closest("header") ? 4 : Number(part.dataset.row) || 3);
  const targets = all(PRESSABLE).filter((each) => isShown(each) && each.id !== "message");
  const found = new Set(targets.map((each) => each.closest("[data-row]") ?? each));
  return [...found].sort((one, other) => rank(one) - rank(other));
}

function start(chosenRow) {
  [row, place] = [chosenRow, 0];
  show();
}

function show() {
  const parts = row ? within(row) : rows();
  if (row && place >= PASSES * parts.length) return start(null);
  light(parts[place % parts.length]);
  clearTimeout(timer);
  timer = setTimeout(() => show(place++), 1000 * state.settings.scan_seconds * (place ? 1 : FIRST_LINGERS));
}

function choose() {
  const targets = lit.isConnected ? within(lit) : [];
  if (targets.length > 1) return start(lit);
  if (targets.length) press(targets[0], "scanning");
  if (timer) start(null);
}

function light(part) {
  lit?.classList.remove("scanned");
  lit = part;
  lit?.classList.add("scanned");
  lit?.scrollIntoView({ block: "nearest" });
}
