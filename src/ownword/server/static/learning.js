// Passing on the messages that were spoken or copied, to be learnt.

import { byId } from "./dom.js";
import { identity, makePrivate, message } from "./editor.js";
import { complain, tell } from "./notices.js";
import { ask, connection } from "./server.js";
import { recall, remember, sendSettings, state } from "./state.js";
import { suggestAfresh } from "./suggestions.js";

let sending = Promise.resolve();

export function startLearning() {
  connection.addEventListener("back", sendUnlearnt);
  sendUnlearnt();
}

/** It takes the place of what was learnt of this message before. */
export function learnMessage() {
  if (!state.settings.learning) return makePrivate();
  const { id, isPrivate } = identity();
  if (isPrivate) return note("Not learnt, as it was written in a pause.");
  remember("unlearnt", [...recall("unlearnt", []), { text: message.value.toWellFormed(), draft: id }]);
  sendUnlearnt();
}

/** Messages wait in the browser for as long as the server is gone. One tab sends at a time. */
function sendUnlearnt() {
  const send = () => navigator.locks?.request("unlearnt", sendAll) ?? sendAll();
  sending = sending.then(send, send);
  return sending;
}

async function sendAll() {
  await sendSettings();
  while (recall("unlearnt", []).length) {
    const [next] = recall("unlearnt", []);
    try {
      const { left_out, summary } = await ask("learn", next);
      if (Object.keys(left_out).length) note(`Not all was learnt. ${summary}`);
      else if (!byId("status").textContent) note("Message learnt.");
    } catch (error) {
      if (error.isLost) return;
      complain(error);
    }
    remember("unlearnt", recall("unlearnt", []).slice(1));
    suggestAfresh();
  }
}

/** After whatever has just been said, and never in place of a problem. */
function note(text) {
  if (!byId("problem").textContent) tell(byId("status").textContent === "Copied." ? `Copied. ${text}` : text);
}
