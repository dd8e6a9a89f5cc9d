// Asking the server, and waiting for it when it is gone.

import { byId } from "./dom.js";

const LOST = "ownword has stopped. You can keep typing. To get the rest back, run “ownword serve” again.";
const RETRY_MS = 1000;

export const connection = new EventTarget(); // says "back"
let isLost = false;

/** `body` is a file, or anything for JSON. */
export async function ask(path, body = {}, method = "POST") {
  const isFile = body instanceof Blob;
  const request = method === "GET" ? {} : {
    method,
    body: isFile ? body : JSON.stringify(body),
    headers: { "Content-Type": isFile ? "application/octet-stream" : "application/json" },
  };
  let response, answer;
  try {
    response = await fetch(`/page/${path}`, request);
    const isJson = response.headers.get("Content-Type") === "application/json";
    answer = await (isJson ? response.json() : response.blob());
  } catch {
    waitForServer();
    throw Object.assign(new Error(LOST), { isLost: true });
  }
  if (response.ok) return answer;
  throw Object.assign(new Error(response.statusText), answer.error);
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
