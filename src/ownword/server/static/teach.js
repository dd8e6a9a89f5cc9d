// The Teach tab: recording phrases, and adding writing.

import { byId, counted, onPress } from "./dom.js";
import { decibels, openMicrophone, play, wavOf } from "./microphone.js";
import { complain, tell } from "./notices.js";
import { connection, get } from "./server.js";
import { change, state, watch } from "./state.js";

const SHORTEST_SECONDS = 0.4, LONGEST_SECONDS = 60;
const TOO_QUIET = -50, CLIPPED = 0.001; // decibels at the loudest; and the share at full scale
const MOST_WRITING_MB = 50;

const prompt = byId("prompt");
const kept = (items) => items.filter((item) => !item.is_deleted);
let prompts = [];
let recording = null; // while the microphone is open
let take = null; // the latest of this phrase
const unsaved = []; // takes that the server has not confirmed

export function startTeach() {
  onPress("record", () => (recording ? stop() : record()));
  onPress("play-take", () => play(take.address));
  onPress("save-take", () => save(byId("record").focus()));
  connection.addEventListener("back", save);
  onPress("next-prompt", () => offer(nextPrompt()));
  onPress("own-prompt", () => prompt.focus(offer("")));
  prompt.addEventListener("input", show);
  byId("teach").addEventListener("close", stop);
  byId("teach").addEventListener("open", async () => {
    if (!prompts.length) prompts = await get("prompts");
    if (!prompt.value) offer(nextPrompt());
  });
  addEventListener("beforeunload", (event) => (recording || unsaved.length) && event.preventDefault());
  startWriting();
  watch(show);
}

/** The first that is not yet recorded, after the one on show. */
function nextPrompt() {
  const done = new Set(kept(state.recordings).map((item) => item.caption));
  const after = prompts.indexOf(prompt.value) + 1;
  const inTurn = [...prompts.slice(after), ...prompts.slice(0, after)];
  return inTurn.find((each) => !done.has(each)) ?? inTurn[0] ?? "";
}

function offer(text) {
  prompt.value = text;
  tell(text && `Next: ${text}`);
  show();
}

function show() {
  const hasTake = take?.text === prompt.value;
  byId("record").textContent = recording ? "Stop" : hasTake ? "Record again" : "Record";
  byId("record").classList.toggle("live", Boolean(recording?.microphone));
  byId("play-take").disabled = !hasTake || Boolean(recording);
  byId("next-prompt").disabled = byId("own-prompt").disabled = prompt.readOnly = Boolean(recording);
  byId("unsaved").hidden = byId("save-take").hidden = !unsaved.some((each) => each.hasFailed);
  byId("recorded").textContent = `${counted(kept(state.recordings).length, "recording")} so far.`;
  byId("written").textContent = `${counted(kept(state.writing).length, "file")} so far.`;
}

async function record() {
  if (!prompt.value.trim()) return complain("type the phrase first, and then record it");
  const turn = (recording = { text: prompt.value, blocks: [] });
  const hear = (block, rate) => {
    turn.rate = rate;
    if (turn.blocks.push(block) * block.length > LONGEST_SECONDS * rate) stop();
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
  if (!blocks.length) return show(complain("nothing was recorded; press Record, and wait until it turns red"));
  const wav = wavOf(blocks, rate);
  const replaces = take?.text === text ? take : null;
  URL.revokeObjectURL(take?.address);
  take = { text, wav, replaces, address: URL.createObjectURL(wav), advice: adviceOn(blocks, rate) };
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
  return (saving = saving.then(saveAll));
}

async function saveOne(each) {
  each.id = (await change(`recordings?${new URLSearchParams({ text: each.text })}`, each.wav)).id;
  unsaved.splice(unsaved.indexOf(each), 1);
  // Only when the new take is safe, and seems sound, does the old one go, and only as far as Deleted.
  const earlier = kept(state.recordings).find(({ id }) => id === each.replaces?.id && id !== each.id);
  each.replaces = null;
  if (earlier && !each.advice) await change(`recordings/${earlier.id}/delete`);
  tell(`Saved. ${each.advice || (earlier ? "The earlier take is under Deleted, in My data." : "")}`);
}

function adviceOn(blocks, rate) {
  if (blocks.length * blocks[0].length < SHORTEST_SECONDS * rate) return "It is very short, so play it back to check.";
  if (Math.max(...blocks.map(decibels)) < TOO_QUIET) return "It is very quiet, so move closer and record it again.";
  const peaks = blocks.reduce((sum, block) => sum + block.filter((x) => Math.abs(x) > 0.99).length, 0);
  return peaks > CLIPPED * blocks.length * blocks[0].length ? "It is too loud, so move back and record it again." : "";
}

function startWriting() {
  const [input, zone] = [byId("writing-files"), byId("drop")];
  onPress("choose-writing", () => input.click());
  input.addEventListener("change", () => addWriting([...input.files]).finally(() => (input.value = "")));
  // Anywhere on the page, as a file that missed would otherwise open in its place.
  for (const name of ["dragover", "dragleave", "drop"]) {
    addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", name === "dragover");
      if (name !== "drop") return;
      if (byId("teach").hidden) tell("To add writing, drop it on the Teach tab.");
      else addWriting([...event.dataTransfer.files]);
    });
  }
}

async function addWriting(files) {
  const problems = [];
  let words = 0;
  for (const file of files.sort((one, other) => one.lastModified - other.lastModified)) {
    try {
      if (file.size > MOST_WRITING_MB * 1e6) {
        throw new Error(`${file.name} is over ${MOST_WRITING_MB} MB; give a smaller file`);
      }
      const content = await file.arrayBuffer().catch(() => {
        throw new Error(`${file.name} cannot be read; if it is a folder, choose the files in it`);
      });
      const query = new URLSearchParams({ name: file.name, author: byId("author").value });
      words += (await change(`writing?${query}`, new Blob([content]))).words;
    } catch (error) {
      const remedy = "type your name in the box and add it again; its names are";
      problems.push(error.message.replace("choose an --author from", remedy));
    }
  }
  const added = `Added ${counted(words, "word")}.`;
  if (problems.length) complain(`${words ? added : ""} ${problems.join(". ")}`.trim());
  else tell(`${added} They will be learnt when you next train.`);
}
