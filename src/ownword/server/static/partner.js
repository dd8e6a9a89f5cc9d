// For the person opposite: the message in large letters, and a call for their attention.

import { byId, onPress } from "./dom.js";
import { message } from "./editor.js";
import { chime } from "./loudspeaker.js";
import { tell } from "./notices.js";
import { speak } from "./speech.js";

export function startPartner() {
  const [display, text] = [byId("display"), byId("displayed")];
  const rearranged = () => display.dispatchEvent(new Event("rearranged", { bubbles: true }));
  onPress("show-large", () => {
    if (!message.value.trim()) return tell("Write something first.");
    text.textContent = message.value;
    text.style.setProperty("--letters", message.value.length);
    text.style.setProperty("--longest", message.value.split(/\s+/).reduce((most, word) => Math.max(most, word.length), 1));
    display.showModal();
    rearranged();
  });
  onPress("flip-display", () => (byId("flip-display").ariaPressed = text.classList.toggle("flipped")));
  onPress("close-display", () => display.close());
  display.addEventListener("close", () => {
    text.textContent = "";
    rearranged();
  });
  onPress("call", call);
}

/** Where the browser may not make a sound, the computer speaks. */
async function call() {
  tell("Calling for attention.");
  if (!(await chime())) return speak("Excuse me!");
}
