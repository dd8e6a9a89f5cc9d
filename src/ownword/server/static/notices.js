// The line under the tabs that says what happened, or what to do.

import { byId } from "./dom.js";

/** A file's name keeps its case. */
export const sentence = (text) =>
  text.replace(/^[a-z](?![^ ]*\.\w)/, (first) => first.toUpperCase()).replace(/(?<![.?!])$/, ".");

export function tell(text) {
  byId("problem").textContent = "";
  byId("status").textContent = text;
}

export function complain(error) {
  if (error.isLost) return; // which has a line of its own
  byId("status").textContent = "";
  byId("problem").textContent = sentence(error.message ?? error);
}

// So an action that fails needs no handler of its own to say why.
addEventListener("unhandledrejection", (event) => complain(event.reason));
