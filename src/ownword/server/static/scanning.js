// Reaching every button with one switch: first its row is chosen, and then the button.

import { PRESSABLE, all, byId, isShown, press } from "./dom.js";
import { setSetting, state, watch } from "./state.js";

const STOP = "button.live"; // while it records, nothing else is scanned
const PASSES = 2; // through a row, before going back to the rows
const FIRST_LINGERS = 1.5; // there is no rhythm yet to catch it by
const AIMED_MS = 1500; // since the pointer moved

let pointer = null;
let movedAt = -Infinity;
let isSwitch = false; // whether the click under way is a switch's
let row = null; // the chosen one, while its buttons are scanned
let place = 0;
let lit = null;
let timer = null;

export function startScanning() {
  watch(() => {
    if (state.settings.scanning === Boolean(timer)) return;
    if (state.settings.scanning) return start(null);
    clearTimeout(timer);
    timer = null;
    light(null);
  });
  addEventListener("keydown", onKey, { capture: true });
  addEventListener("keyup", onKey, { capture: true });
  addEventListener("pointermove", ({ screenX, screenY, timeStamp }) => {
    const position = `${screenX} ${screenY}`;
    if (position !== pointer) movedAt = timeStamp;
    pointer = position;
  });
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
  if (event.key === "Escape") setSetting("scanning", false);
  if (event.key !== " " && event.key !== "Enter") return;
  event.preventDefault();
  event.stopPropagation();
  if (event.type === "keydown" && !event.repeat) choose();
}

const within = (part) => (part.matches(PRESSABLE) ? [part] : all(PRESSABLE, part).filter(isShown));

/** In typing, suggestions come first and then the keyboard. The top of the page comes last. */
function rows() {
  if (all(STOP).length) return all(STOP);
  const isTyping = !byId("write").hidden || document.activeElement.matches("input, textarea");
  const order = ["#suggestions", isTyping && "#keyboard", "#panels", "header", "#keyboard"];
  const rank = (part) => order.findIndex((place) => place && part.closest(place));
  const targets = all(PRESSABLE).filter((each) => isShown(each) && each.id !== "message");
  const found = new Set(targets.map((each) => each.closest("[data-row]") ?? each));
  return [...found].sort((one, other) => rank(one) - rank(other));
}

function start(chosenRow) {
  row = chosenRow;
  place = 0;
  show();
}

function show() {
  const parts = row ? within(row) : rows();
  if (row && place >= PASSES * parts.length) return start(null);
  light(parts[place % parts.length]);
  clearTimeout(timer);
  timer = setTimeout(advance, 1000 * state.settings.scan_seconds * (place ? 1 : FIRST_LINGERS));
}

function advance() {
  place += 1;
  show();
}

function choose() {
  if (all(STOP).length) light(all(STOP)[0]);
  const targets = lit.isConnected ? within(lit) : [];
  // In a list, one late press must not delete the next thing.
  if (targets.length > 1 || lit.matches("li")) return start(lit);
  if (targets.length) press(targets[0], "scanning");
  if (timer) start(null);
}

function light(part) {
  lit?.classList.remove("scanned");
  lit = part;
  lit?.classList.add("scanned");
  lit?.scrollIntoView({ block: "nearest" });
}
