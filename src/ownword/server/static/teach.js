// The Teach tab: recording phrases.

import { all, byId, counted, onPress } from "./dom.js";
import { decibels, openMicrophone, play, wavOf } from "./microphone.js";
import { complain, tell } from "./notices.js";
import { ask, connection, get } from "./server.js";
import { erasure, refresh, state, watch } from "./state.js";

const LONGEST_SECONDS = 60;
const DOUBLE_MS = 600; // the second of a double tap would stop a take that has hardly begun
const TOO_QUIET = -50, CLIPPED = 0.001; // decibels at the loudest; and the share at full scale

const prompt = byId("prompt");
const kept = (items) => items.filter((item) => !item.is_deleted);
let prompts = []; // each has its `text`, and perhaps a `reason`
let store = "recordings"; // or "bank"
let pressedAt = -Infinity;
let recording = null; // while the microphone is open
let take = null; // the latest of this phrase
const unsaved = []; // takes that the server has not confirmed

export function startTeach() {
  onPress("record", () => {
    if (performance.now() - pressedAt < DOUBLE_MS) return;
    pressedAt = performance.now();
    return recording ? stop() : record();
  });
  for (const choice of all("[data-store]")) {
    choice.addEventListener("click", () => {
      store = choice.dataset.store;
      show();
    });
  }
  onPress("play-take", () => play(take.address));
  onPress("save-take", () => {
    byId("record").focus();
    save();
  });
  connection.addEventListener("back", save);
  onPress("next-prompt", () => offer(nextPrompt()));
  onPress("own-prompt", () => {
    offer("");
    prompt.focus();
  });
  prompt.addEventListener("input", show);
  erasure.addEventListener("erased", () => {
    [prompts, take, prompt.value] = [[], null, ""]; // as some are the person's own sentences
  });
  byId("teach").addEventListener("close", stop);
  byId("teach").addEventListener("open", async () => {
    prompts = await get("prompts");
    if (!prompt.value) offer(nextPrompt());
  });
  let voice = state.models.voice.in_use;
  watch(async () => {
    if (voice === state.models.voice.in_use) return;
    voice = state.models.voice.in_use;
    prompts = await get("prompts"); // as other sounds may now be the hard ones
  });
  addEventListener("beforeunload", (event) => {
    if (recording || unsaved.length) event.preventDefault();
  });
  watch(show);
}

/** The first that is not yet recorded, after the one on show. */
function nextPrompt() {
  const [done, texts] = [new Set(kept(state[store]).map((item) => item.caption)), prompts.map(({ text }) => text)];
  const after = texts.indexOf(prompt.value) + 1;
  return [...texts.slice(after), ...texts.slice(0, after)].find((each) => !done.has(each)) ?? "";
}

function offer(text) {
  prompt.value = text;
  tell(text ? `Next: ${text}` : "Type a phrase of your own.");
  show();
}

function show() {
  const hasTake = take?.text === prompt.value && take.store === store;
  for (const choice of all("[data-store]")) Object.assign(choice, { ariaPressed: choice.dataset.store === store, disabled: Boolean(recording) });
  byId("reason").textContent = store === "bank" ? "It will be played whenever you speak these words." : prompts.find(({ text }) => text === prompt.value)?.reason ?? "";
  byId("record").textContent = recording ? "Stop" : hasTake ? "Record again" : "Record";
  byId("record").classList.toggle("live", Boolean(recording?.microphone));
  byId("play-take").disabled = !hasTake || Boolean(recording);
  prompt.readOnly = Boolean(recording);
  for (const id of ["next-prompt", "own-prompt"]) byId(id).disabled = Boolean(recording);
  byId("unsaved").hidden = byId("save-take").hidden = !unsaved.some((each) => each.hasFailed);
  byId("recorded").textContent = `${counted(kept(state.recordings).length, "recording")} so far.`;
}

async function record() {
  if (!prompt.value.trim()) return complain("type the phrase first, and then record it");
  const turn = { text: prompt.value, blocks: [] };
  recording = turn;
  const hear = (block, rate) => {
    turn.rate = rate;
    turn.blocks.push(block);
    if (turn.blocks.length * block.length > LONGEST_SECONDS * rate) stop();
  };
  try {
    turn.microphone = await openMicrophone(byId("teach-level"), hear, stop);
    if (recording === turn) tell("Recording. Say the phrase, and then press Stop.");
    else turn.microphone.close();
  } catch (error) {
    recording = null;
    throw error;
  } finally {
    show();
  }
}

function stop() {
  if (!recording) return;
  const { microphone, blocks, rate, text } = recording;
  recording = null;
  microphone?.close();
  if (!blocks.length) {
    complain("nothing was recorded; press Record, and wait until it turns red");
    show();
    return;
  }
  const wav = wavOf(blocks, rate);
  const replaces = take?.text === text && take.store === store ? take : null;
  URL.revokeObjectURL(take?.address);
  take = { text, store, wav, replaces, address: URL.createObjectURL(wav), advice: adviceOn(blocks) };
  unsaved.push(take);
  show();
  return save();
}

let saving = Promise.resolve();

function save() {
  const saveAll = async () => {
    for (const each of [...unsaved]) {
      await saveOne(each).catch((error) => {
        each.hasFailed = true;
        complain(error);
      });
    }
    show();
  };
  saving = saving.then(saveAll);
  return saving;
}

/** The server judges it. One that it refuses leaves the earlier take as it was. */
async function saveOne(each) {
  each.id = each.replaces?.id;
  const query = new URLSearchParams({ text: each.text, ...(each.id && { replaces: each.id }) });
  const answer = await ask(`${each.store}?${query}`, each.wav).catch((error) => {
    if (!error.is_unfit) throw error;
    return { refusal: error.message };
  });
  unsaved.splice(unsaved.indexOf(each), 1);
  Object.assign(each, { id: answer.id ?? each.id, replaces: null });
  await refresh().catch(() => {});
  if (answer.refusal) complain(`not saved: ${answer.refusal}. Record it again`);
  else tell(`Saved. ${answer.remark} ${each.advice}`.trim());
}

function adviceOn(blocks) {
  if (Math.max(...blocks.map(decibels)) < TOO_QUIET) return "It is very quiet, so move closer and record it again.";
  const peaks = blocks.reduce((sum, block) => sum + block.filter((x) => Math.abs(x) > 0.99).length, 0);
  return peaks > CLIPPED * blocks.length * blocks[0].length ? "It is too loud, so move back and record it again." : "";
}
