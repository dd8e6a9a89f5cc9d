// The switches and steppers. Sliders would be out of reach of dwell and scanning.

import { all, button, byId, make, onPress } from "./dom.js";
import { tell } from "./notices.js";
import { setSetting, state, watch } from "./state.js";

const SECONDS = { steps: [0.3, 0.4, 0.5, 0.6, 0.8, 1, 1.2, 1.5, 2, 2.5, 3, 4, 5], words: ["Shorter", "Longer"], shown: (x) => `${x} s` };
const percent = (share) => `${Math.round(100 * share)}%`;
const SCALES = {
  bounce_seconds: { ...SECONDS, steps: [0, 0.1, 0.2, 0.3, 0.5, 0.8, 1, 1.5, 2] },
  speed: { steps: [0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 2], words: ["Slower", "Faster"], shown: percent },
  volume: { steps: [0.1, 0.2, 0.3, 0.5, 0.7, 1], words: ["Quieter", "Louder"], shown: percent },
};

export function startSettings() {
  for (const toggle of all("[data-setting]")) startToggle(toggle, toggle.dataset.setting);
  for (const stepper of all("[data-stepper]")) startStepper(stepper, stepper.dataset);
  for (const choice of all("[data-layout]")) {
    choice.addEventListener("click", () => setSetting("scan_layout", choice.dataset.layout));
    watch(() => (choice.ariaPressed = choice.dataset.layout === (state.settings.scan_layout ?? "qwerty")));
  }

  for (const [id, direction] of [["scroll-up", -1], ["scroll-down", 1]]) {
    onPress(id, () => {
      for (const part of [byId("panels"), byId("more"), document.scrollingElement]) {
        part.scrollBy(0, 0.6 * direction * part.clientHeight);
      }
    });
    watch(() => (byId(id).hidden = !state.settings.dwell));
  }
}

function startToggle(toggle, name) {
  const attribute = toggle.hasAttribute("aria-checked") ? "aria-checked" : "aria-pressed";
  watch(() => toggle.setAttribute(attribute, Boolean(state.settings[name])));
  toggle.addEventListener("click", ({ way }) => {
    const wouldShutOut = way === name || (way === "scanning" && name === "stepping" && !state.settings.stepping);
    if (wouldShutOut) return tell("So that you cannot be shut out, this is changed only by a real click.");
    const isOn = !state.settings[name];
    if (isOn && (name === "dwell" || name === "scanning")) setSetting("keyboard", true);
    if (isOn && name === "scanning" && !state.settings.scan_layout) setSetting("scan_layout", "likelihood");
    setSetting(name, isOn);
  });
}

function startStepper(stepper, { stepper: name, label }) {
  const [value, { steps, words, shown }] = [make("output"), SCALES[name] ?? SECONDS];
  const now = () => state.settings[name] ?? state.usual_pause; // only the pause may be unset
  const less = () => setSetting(name, steps.findLast((each) => each < now()) ?? steps[0]);
  const more = () => setSetting(name, steps.find((each) => each > now()) ?? steps.at(-1));
  stepper.append(make(
    "div",
    { class: "row", "data-row": "", role: "group", "aria-label": label },
    label,
    button(words[0], less),
    value,
    button(words[1], more),
  ));
  watch(() => {
    if (value.textContent !== shown(now())) value.textContent = shown(now());
  });
}
