// How the person sounds: the voice, and the way that it says names.

import { button, byId, fill, onPress, row } from "./dom.js";
import { localVoices, speak } from "./speech.js";
import { change, setSetting, state, watch } from "./state.js";

export function startVoices() {
  const menu = byId("voice");
  const list = () => {
    const natural = state.missing.speak ? [] : Object.entries(state.natural.choices);
    menu.replaceChildren(
      new Option("The usual voice", ""),
      ...natural.map(([value, name]) => new Option(`${name}, a natural voice`, value)),
      ...localVoices().map((voice) => new Option(voice.name, voice.voiceURI)),
    );
    menu.value = state.settings.voice;
    if (menu.selectedIndex < 0) menu.selectedIndex = 0;
  };
  list();
  window.speechSynthesis?.addEventListener("voiceschanged", list);
  menu.addEventListener("change", () => setSetting("voice", menu.value));
  onPress("try-voice", () => speak("This is how I sound."));
  onPress("add-pronunciation", async () => {
    const [word, sounds] = [byId("pronounced"), byId("pronunciation")];
    await change("pronunciations", { text: word.value, sounds: sounds.value.trim() || word.value });
    word.value = sounds.value = "";
  });
  watch(show);
}

function show() {
  const { is_wanted, is_ready } = state.natural;
  byId("natural-offer").hidden = Boolean(state.missing.speak) || !is_wanted || is_ready;
  byId("pronouncing").hidden = !is_ready;
  fill(byId("pronunciations"), Object.entries(state.pronunciations).map(([text, sounds]) => row(
    text,
    sounds,
    button("Try", () => speak(text), `Try ${text}`),
    button("Remove", () => change("pronunciations", { text, sounds: "" }), `Remove ${text}`),
  )));
}
