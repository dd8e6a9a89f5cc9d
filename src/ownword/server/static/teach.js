// The Teach tab: recording phrases.

import { all, byId, counted, onPress } from "./dom.js";
import { play } from "./microphone.js";
import { complain, tell } from "./notices.js";
import { Recorder } from "./recorder.js";
import { ask, connection, get } from "./server.js";
import { erasure, refresh, state, watch } from "./state.js";

const LONGEST_SECONDS = 60;

const prompt = byId("prompt");
const recorder = new Recorder(byId("record"), byId("teach-level"), LONGEST_SECONDS, { onChange: show, onTake: keep });
const kept = (items) => items.filter((item) => !item.is_deleted);
let prompts = []; // each has its `text`, and perhaps a `reason`
let store = "recordings"; // or "bank"
let take = null; // the latest of this phrase
const unsaved = []; // takes that the server has not confirmed

export function startTeach() {
  onPress("record", () => (prompt.value.trim() ? recorder.toggle() : complain("type the phrase first, and then record it")));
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
  byId("teach").addEventListener("close", () => recorder.stop());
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
    if (recorder.isOn || unsaved.length) event.preventDefault();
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
  for (const choice of all("[data-store]")) Object.assign(choice, { ariaPressed: choice.dataset.store === store, disabled: recorder.isOn });
  byId("reason").textContent = store === "bank" ? "It will be played whenever you speak these words." : prompts.find(({ text }) => text === prompt.value)?.reason ?? "";
  byId("record").textContent = recorder.isOn ? "Stop" : hasTake ? "Record again" : "Record";
  byId("play-take").disabled = !hasTake || recorder.isOn;
  prompt.readOnly = recorder.isOn;
  for (const id of ["next-prompt", "own-prompt"]) byId(id).disabled = recorder.isOn;
  byId("unsaved").hidden = byId("save-take").hidden = !unsaved.some((each) => each.hasFailed);
  byId("recorded").textContent = `${counted(kept(state.recordings).length, "recording")} so far.`;
}

function keep({ wav, advice }) {
  const text = prompt.value;
  const replaces = take?.text === text && take.store === store ? take : null;
  URL.revokeObjectURL(take?.address);
  take = { text, store, wav, replaces, address: URL.createObjectURL(wav), advice };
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
