// What the server keeps for this person, and what the browser keeps in case the server is gone.

import { ask, connection, failing, get } from "./server.js";

const FOLLOW_MS = 1500;

export const state = {};
export const erasure = new EventTarget(); // says "erased", in every tab
const watchers = [];
let latest = null;

export const canListen = () => !state.missing.listen && state.has_recogniser;

/** Calls `show` now, and after every change. */
export function watch(show) {
  watchers.push(show);
  show();
}

/** Resolves once the state is at least as new as this call. */
export function refresh() {
  const mine = get("state").then((fresh) => {
    if (mine !== latest) return latest;
    Object.assign(state, fresh);
    Object.assign(state.settings, recall("settings", {}));
    for (const show of watchers) show();
  });
  latest = mine;
  return mine;
}

/** Asks for a change, and shows its result. */
export async function change(path, body) {
  const answer = await ask(path, body).catch(failing("saved"));
  await refresh().catch(() => {}); // the change is made, whatever happens next
  return answer;
}

/** Takes effect at once, and reaches the server when it can. */
export function setSetting(name, value) {
  state.settings[name] = value;
  remember("settings", { ...recall("settings", {}), [name]: value });
  for (const show of watchers) show();
  return sendSettings();
}

let sending = Promise.resolve();

export function sendSettings() {
  const send = async () => {
    const unsent = recall("settings", {});
    if (!Object.keys(unsent).length) return;
    await ask("settings", unsent, "PATCH");
    await refresh(); // or an answer that is on its way could bring the old values back
    const since = Object.entries(recall("settings", {})).filter(([name, value]) => unsent[name] !== value);
    remember("settings", Object.fromEntries(since));
  };
  sending = sending.then(send, send);
  return sending;
}

export const key = (name) => `${state.folder}/${name}`;

function memoryIn(storage) {
  const unstored = new Map(); // for a browser that blocks storage
  return {
    recall(name, otherwise) {
      try {
        return unstored.get(name) ?? JSON.parse(window[storage].getItem(key(name))) ?? otherwise;
      } catch {
        return otherwise;
      }
    },
    remember(name, value) {
      try {
        window[storage].setItem(key(name), JSON.stringify(value));
        unstored.delete(name);
      } catch {
        unstored.set(name, value);
      }
    },
  };
}

export const { recall, remember } = memoryIn("localStorage");
export const thisTab = memoryIn("sessionStorage"); // outlasts a reload, and ends with the tab

export function announceErasure() {
  remember("erased", Date.now());
  erasure.dispatchEvent(new Event("erased"));
}

/** Keeps up with other tabs, other servers and the commands. */
export function startFollowing() {
  connection.addEventListener("back", () => refresh().then(sendSettings));
  addEventListener("storage", (event) => {
    if (event.key === key("erased")) erasure.dispatchEvent(new Event("erased"));
    if (event.key !== key("settings")) return;
    Object.assign(state.settings, JSON.parse(event.newValue));
    for (const show of watchers) show();
  });
  const follow = async () => {
    try {
      if (!document.hidden && (await get("revision")) !== state.revision) await refresh();
    } finally {
      setTimeout(follow, FOLLOW_MS);
    }
  };
  setTimeout(follow, FOLLOW_MS);
}
