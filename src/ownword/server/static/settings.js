// The switches and steppers. Sliders would be out of reach of dwell and scanning.

import { all, button, byId, make, onPress } from "./dom.js";
import { tell } from "./notices.js";
import { localVoices, speak } from "./speech.js";
import { setSetting, state, watch } from "./state.js";

const SECONDS = [0.3, 0.4, 0.5, 0.6, 0.8, 1, 1.2, 1.5, 2, 2.5, 3, 4, 5];
const BOUNCE_SECONDS = [0, 0.1, 0.2, 0.3, 0.5, 0.8, 1, 1.5, 2];

export function startSettings() {
  for (const toggle of all("[data-setting]")) startToggle(toggle, toggle.dataset.setting);
  for (const stepper of all("[data-stepper]")) startStepper(stepper, stepper.dataset);
  startVoices();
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
  const [value, steps] = [make("output"), name === "bounce_seconds" ? BOUNCE_SECONDS : SECONDS];
  const now = () => state.settings[name];
  const shorter = () => setSetting(name, steps.findLast((each) => each < now()) ?? steps[0]);
  const longer = () => setSetting(name, steps.find((each) => each > now()) ?? steps.at(-1));
  stepper.append(make(
    "div",
    { class: "row", "data-row": "", role: "group", "aria-label": label },
    label,
    button("Shorter", shorter),
    value,
    button("Longer", longer),
  ));
  watch(() => {
    if (value.textContent !== `${now()} s`) value.textContent = `${now()} s`;
  });
}

function startVoices() {
  const menu = byId("voice");
  const list = () => {
    const options = localVoices().map((voice) => new Option(voice.name, voice.voiceURI));
    menu.replaceChildren(new Option("The usual voice", ""), ...options);
    menu.value = state.settings.voice;
    if (menu.selectedIndex < 0) menu.selectedIndex = 0;
  };
  list();
  window.speechSynthesis?.addEventListener("voiceschanged", list);
  menu.addEventListener("change", () => setSetting("voice", menu.value));
  onPress("try-voice", () => speak("This is how I sound."));
}
