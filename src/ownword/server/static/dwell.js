// Pressing a button by resting the pointer on it.

import { PRESSABLE, byId, isShown, onPress, press } from "./dom.js";
import { state, watch } from "./state.js";
import { hold } from "./steady.js";

const CHANGING = "#suggestions, #offers, #choices, #phrases, #recent";
const TICK_MS = 30;
const FORGIVEN_MS = 300; // a gaze may stray for so long; the count waits, and does not start again
const REPEAT = 1.5; // dwells, before a key that is still looked at types again
const MOST_REPEATS = 5; // in case the tracker has lost the eyes

let pointer = null;
let dwell = null; // the target, the milliseconds on it and away from it, and how often it was pressed
let isResting = false;

export function startDwell() {
  addEventListener("pointermove", (event) => (pointer = event.pointerType === "touch" ? null : event));
  document.documentElement.addEventListener("pointerleave", () => (pointer = null));
  // A real press counts as this dwell's.
  addEventListener("pointerdown", ({ target }) => begin(target.closest(PRESSABLE), { isSpent: true }));
  onPress("rest", () => rest(!isResting));

  let timer = null;
  watch(() => {
    const isOn = state.settings.dwell;
    byId("rest").hidden = !isOn;
    document.body.classList.toggle("pointing", isOn);
    if (isOn) {
      timer ??= setInterval(tick, TICK_MS);
      return;
    }
    clearInterval(timer);
    timer = null;
    begin(null);
    rest(false);
  });
}

function rest(value) {
  isResting = value;
  byId("rest").ariaPressed = value;
  document.body.classList.toggle("resting", value);
}

function tick() {
  const pointed = pointer && !document.hidden ? document.elementFromPoint(pointer.clientX, pointer.clientY) : null;
  let target = pointed?.closest(PRESSABLE) ?? null;
  if (isResting && target !== byId("rest")) target = null;
  if (dwell && target !== dwell.target) {
    const isGone = !dwell.target.isConnected || !isShown(dwell.target);
    // What takes the place of a pressed button, such as the next one to delete, was not chosen.
    if (isGone) return begin(target, { isSpent: dwell.presses > 0 || dwell.isSpent });
    dwell.away += TICK_MS;
    if (dwell.away > FORGIVEN_MS) begin(target);
  } else if (dwell) count();
  else begin(target);
}

function count() {
  const { target, presses, isSpent } = dwell;
  dwell.away = Math.max(dwell.away - 2 * TICK_MS, 0);
  if (isSpent || presses > (target.matches("[data-repeats]") ? MOST_REPEATS : 0)) return;
  dwell.on += TICK_MS;
  const share = dwell.on / (1000 * state.settings.dwell_seconds * (presses ? REPEAT : 1));
  target.classList.toggle("dwelling", share < 1 && target.matches("button"));
  target.style.setProperty("--dwelt", share);
  if (share < 1) return;
  Object.assign(dwell, { on: 0, presses: presses + 1 });
  press(target, "dwell");
  hold("dwell", false);
}

function begin(target, { isSpent = false } = {}) {
  dwell?.target.classList.remove("dwelling");
  dwell = target && { target, on: 0, away: 0, presses: 0, isSpent };
  hold("dwell", !isSpent && target?.closest(CHANGING));
}
