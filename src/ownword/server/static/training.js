// Training: what it needs, how it is going, and what it gained.

import { all, button, byId, counted, fill, make, onPress, row } from "./dom.js";
import { sentence, tell } from "./notices.js";
import { get } from "./server.js";
import { change, refresh, setSetting, state, watch } from "./state.js";

const POLL_MS = 500;
const STEPS = {
  fetch: "Fetching and preparing the recogniser. This takes some minutes.",
  large: "Fetching the large model.",
  words: "Learning your words.",
  voice: "Learning your voice.",
};
const MODELS = { words: ["Your words", "Keys saved"], voice: ["Your voice", "Words misheard"] };

let isFollowing = false;
let wasFetching = false;

export function startTraining() {
  onPress("train", () => start("train"));
  onPress("cancel", () => change("training/cancel"));
  for (const download of all(".fetch-large")) {
    download.addEventListener("click", () => setSetting("large", true).then(() => state.has_large || start("fetch_large")));
  }
  onPress("decline-large", () => setSetting("large", false));
  watch(showLarge);
  watch(showNeeds);
  watch(showModels);
  watch(() => {
    showProgress(state.training);
    if (state.training.step && !isFollowing) follow();
  });
}

async function start(action) {
  tell(action === "fetch_large" ? "Fetching the large model. You can go on writing." : "");
  wasFetching = action !== "train";
  await change(`training/${action}`);
  if (!state.training.step && !isFollowing) conclude();
}

async function follow() {
  isFollowing = true;
  try {
    let status = await get("training");
    while (status.step) {
      showProgress(status);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      status = await get("training");
    }
    await refresh();
  } finally {
    isFollowing = false;
  }
  conclude();
}

function conclude() {
  const { was_cancelled, done, problems } = state.training;
  if (was_cancelled) tell(wasFetching ? "Cancelled. The next download goes on from here." : "Cancelled.");
  else if (done.includes("fetch")) tell("The recogniser is ready.");
  else if (done.includes("large")) tell("The large model is ready.");
  else if (done.length) tell(`Learnt your ${done.join(" and ")}.${problems.length ? " See the notes under Train." : ""}`);
  else tell(sentence(problems.at(-1) ?? "nothing was changed"));
}

function showProgress({ step, fraction, seconds_left, problems }) {
  const hadFocus = [byId("train"), byId("cancel")].includes(document.activeElement);
  byId("train").disabled = Boolean(step) || !state.has_extra;
  byId("cancel").hidden = byId("progress").hidden = !step;
  if (hadFocus && !document.activeElement.matches("button:enabled:not([hidden])")) byId("training").focus();
  if (fraction === null) byId("progress").removeAttribute("value");
  else byId("progress").value = fraction;
  byId("step").textContent = STEPS[step] ?? "";
  byId("time-left").textContent = step && seconds_left && fraction > 0.05 ? `About ${roughly(seconds_left)} left.` : "";
  byId("training-problems").replaceChildren(...problems.map((each) => make("li", {}, sentence(each))));
}

function roughly(seconds) {
  if (seconds > 90) return counted(Math.round(seconds / 60), "minute");
  return counted(10 * Math.ceil(seconds / 10 + 0.1), "second");
}

/** It is offered once, on the Write tab. After that it is in Settings. */
function showLarge() {
  const { has_large, writes_english, settings, training } = state;
  byId("large-offer").hidden = !writes_english || settings.large !== null;
  byId("large-switch").hidden = !has_large;
  byId("large-download").hidden = has_large;
  for (const download of all(".fetch-large")) {
    download.disabled = Boolean(training.step);
    download.textContent = has_large ? "Use it" : training.step === "large" ? "Downloading; Teach has Cancel" : "Download 270 MB";
  }
}

function showNeeds() {
  const missing = !state.has_extra ? "extra" : !state.has_recogniser ? "recogniser" : null;
  for (const place of all(".needs")) {
    if (place.dataset.shown !== String(missing)) {
      place.dataset.shown = missing;
      place.replaceChildren(...(missing ? [byId(`needs-${missing}`).content.cloneNode(true)] : []));
      place.querySelector("button")?.addEventListener("click", () => start("fetch"));
    }
    for (const download of all("button", place)) {
      download.disabled = Boolean(state.training.step);
      download.textContent = state.training.step === "fetch" ? "Downloading; Teach has Cancel" : "Download 2.5 GB";
    }
  }
}

function showModels() {
  const trained = Object.entries(state.models).filter(([, model]) => model.newest);
  fill(byId("models"), trained.map(([kind, { versions, in_use, newest }]) => {
    const outcome = versions.find(({ file }) => file === in_use)?.outcome;
    const [name, measure] = MODELS[kind];
    const action = in_use === newest ? "Use the previous model" : "Use the newer model";
    const swap = button(action, () => change(`models/${kind}/swap`), `${action} of ${name.toLowerCase()}`);
    if (!outcome) return row(`${name}: the standard model is in use.`, "", swap);
    const figures = `${outcome.before.toFixed(1)}% before training, ${outcome.after.toFixed(1)}% after`;
    const doubt = outcome.is_reliable ? "" : ", too few to rely on";
    const basis = `Judged on ${counted(outcome.words, "word")} set aside${doubt}.`;
    return row(`${name}. ${measure}: ${figures}.`, basis, swap);
  }));
}
