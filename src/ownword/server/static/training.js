// Training: what it needs, how it is going, and what it gained.

import { all, button, byId, counted, fill, make, onPress, row, when } from "./dom.js";
import { sentence, tell } from "./notices.js";
import { get } from "./server.js";
import { change, refresh, setSetting, state, watch } from "./state.js";

const POLL_MS = 500;
const DOWNLOADS = { recogniser: "recogniser", large: "large model", natural: "natural voice" };
const LESSONS = { words: "words", voice: "voice", corrections: "corrections", wake: "wake word" };
const WORTH_RECORDING = 0.9; // of the errors, at most, are left after more recordings
const MODELS = { words: ["Your words", "Keys saved"], voice: ["Your voice", "Words misheard"] };

let isFollowing = false;
let wasFetching = false;

export function startTraining() {
  onPress("train", () => train("train"));
  onPress("cancel", () => change("training/cancel"));
  onPress("fetch-natural", () => download("natural"));
  for (const offer of all(".fetch-large")) {
    offer.addEventListener("click", () => setSetting("large", true).then(() => state.has_large || download("large")));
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

export const train = (action) => start(`training/${action}`, action === "correct" ? "Learning your corrections…" : "");
const download = (what) => start(`fetch/${what}`, `Fetching the ${DOWNLOADS[what]}. You can go on writing.`);

async function start(path, news) {
  tell(news);
  wasFetching = path.startsWith("fetch");
  await change(path);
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
  const learnt = `Learnt your ${done.map((step) => LESSONS[step]).join(" and ")}.`;
  const isIdle = done.some((kind) => MODELS[kind] && !hasHelped(kind, inUse(kind)?.outcome));
  if (was_cancelled && wasFetching) tell("Cancelled. The next download goes on from here.");
  else if (was_cancelled) tell(done.length ? `Cancelled, but one step had finished and is in use. ${learnt}` : "Cancelled.");
  else if (DOWNLOADS[done[0]]) tell(`The ${DOWNLOADS[done[0]]} is ready.`);
  else if (done.length) tell(`${learnt}${problems.length || isIdle ? " See the notes under Train, on the Teach tab." : ""}`);
  else tell(sentence(problems.at(-1) ?? "nothing was changed"));
}

function showProgress({ step, fraction, seconds_left, problems, was_lost }) {
  const hadFocus = [byId("train"), byId("cancel")].includes(document.activeElement);
  byId("train").disabled = Boolean(step || state.missing.voice);
  byId("cancel").hidden = byId("progress").hidden = !step;
  if (hadFocus && !document.activeElement.matches("button:enabled:not([hidden])")) byId("training").focus();
  if (fraction === null) byId("progress").removeAttribute("value");
  else byId("progress").value = fraction;
  byId("train-wake").textContent = step === "wake" ? `Learning: ${share(fraction)}` : "Learn the wake word";
  byId("step").textContent = !step ? "" : DOWNLOADS[step] ? `Fetching the ${DOWNLOADS[step]}: ${share(fraction)}.` : `Learning your ${LESSONS[step]}.`;
  byId("time-left").textContent = step && seconds_left && fraction > 0.05 ? `About ${roughly(seconds_left)} left.` : "";
  const notes = was_lost ? ["the last training was cut off when ownword stopped; press Train again"] : problems;
  byId("training-problems").replaceChildren(...notes.map((each) => make("li", {}, sentence(each))));
  for (const offer of all("[data-download]")) {
    offer.disabled = Boolean(step);
    offer.textContent = step === offer.dataset.download ? `Downloading: ${share(fraction)}. Teach has Cancel` : offer.dataset.label;
  }
}

const share = (fraction) => (fraction === 1 ? "nearly ready" : `${Math.floor(100 * fraction)}%`);

function roughly(seconds) {
  if (seconds > 90) return counted(Math.round(seconds / 60), "minute");
  return counted(10 * Math.ceil(seconds / 10 + 0.1), "second");
}

/** It is offered once, on the Write tab. After that it is in Settings. */
function showLarge() {
  const { has_large, writes_english, settings } = state;
  byId("large-offer").hidden = !writes_english || settings.large !== null;
  byId("large-switch").hidden = !has_large;
  byId("large-download").hidden = has_large;
  for (const offer of all(".fetch-large")) offer.dataset.label = has_large ? "Use it" : "Download 270 MB";
}

function showNeeds() {
  const missing = state.missing.listen ? "extra" : !state.has_recogniser ? "recogniser" : null;
  for (const place of all(".needs")) {
    if (place.dataset.shown !== String(missing)) {
      place.dataset.shown = missing;
      place.replaceChildren(...(missing ? [byId(`needs-${missing}`).content.cloneNode(true)] : []));
      place.querySelector("button")?.addEventListener("click", () => download("recogniser"));
    }
  }
  for (const callout of all("[data-extra]")) {
    const command = state.missing[callout.dataset.extra];
    callout.hidden = !command;
    callout.querySelector("code").textContent = command ?? "";
  }
}

const inUse = (kind) => state.models[kind].versions.find(({ file }) => file === state.models[kind].in_use);
const hasHelped = (kind, { before, after } = {}) => (kind === "words" ? after > before : after < before);

function showModels() {
  const trained = Object.entries(state.models).filter(([kind, model]) => MODELS[kind] && model.newest);
  fill(byId("models"), trained.map(([kind, { versions, in_use, newest }]) => {
    const [version, [name, measure]] = [inUse(kind), MODELS[kind]];
    const action = in_use === newest ? "Use the previous model" : "Use the newer model";
    const swap = button(action, () => change(`models/${kind}/swap`), `${action} of ${name.toLowerCase()}`);
    if (!version) return row(`${name}: the standard model is in use.`, "", swap);
    const { outcome, date } = version;
    const title = [`${name}, model ${versions.indexOf(version) + 1}`, when(date)].filter(Boolean).join(", ");
    const figures = outcome.words ? ` ${measure}: ${outcome.before.toFixed(1)}% before training, ${outcome.after.toFixed(1)}% after.` : "";
    return row(`${title}.${figures}`, remarksOn(kind, outcome).filter(Boolean).join(" "), swap);
  }));
}

function remarksOn(kind, outcome) {
  const { words, is_reliable, before, after, previous, corrections, hard_sounds } = outcome;
  const isPaying = after < WORTH_RECORDING * previous;
  return [
    words && `Judged on ${counted(words, "word")} set aside${is_reliable ? "" : ", too few to rely on"}.`,
    words && !hasHelped(kind, outcome) && (before ? "Training did not help on those." : "They were all right already."),
    previous && `The model before it misheard ${previous.toFixed(1)}% of them, so more recording ${isPaying ? "is paying" : "has not paid this time"}.`,
    corrections && `It has learnt ${counted(corrections, "correction")}${words ? " since" : ""}.`,
    hard_sounds?.length && `Sounds that still fail: ${hard_sounds.join(", ")}.`,
  ];
}
