// Asking the server, and waiting for it when it is gone.

import { byId } from "./dom.js";

const LOST = "ownword has stopped. You can keep typing. To get the rest back, run “ownword serve” again.";
const RETRY_MS = 1000;

export const connection = new EventTarget(); // says "back"
let isLost = false;

/** The answer as it begins to arrive. `body` is a file, a form, or anything for JSON. */
export async function request(path, body = {}, method = "POST") {
  const isFile = body instanceof Blob;
  const content = method === "GET" ? {} : body instanceof FormData ? { body } : {
    body: isFile ? body : JSON.stringify(body),
    headers: { "Content-Type": isFile ? "application/octet-stream" : "application/json" },
  };
  const response = await fetch(`/page/${path}`, { method, ...content }).catch(lost);
  if (response.ok) return response;
  throw Object.assign(new Error(response.statusText), (await contentOf(response)).error);
}

export const ask = (...what) => request(...what).then(contentOf);

function contentOf(response) {
  const isJson = response.headers.get("Content-Type") === "application/json";
  return (isJson ? response.json() : response.blob()).catch(lost);
}

function lost() {
  waitForServer();
  throw Object.assign(new Error(LOST), { isLost: true });
}

export const get = (path) => ask(path, null, "GET");

/** For what the person asked for, which must not fail in silence as a lost server's errors do. */
export const failing = (done) => (error) => {
  throw error.isLost ? new Error(`that was not ${done}; try again when ownword is back`) : error;
};

async function waitForServer() {
  if (isLost) return;
  isLost = true;
  byId("lost").textContent = LOST;
  do await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  while (!(await fetch("/").catch(() => false)));
  isLost = false;
  byId("lost").textContent = "";
  connection.dispatchEvent(new Event("back"));
}
