// The My data tab.

import { button, byId, counted, make, onPress, when } from "./dom.js";
import { clear, message } from "./editor.js";
import { clearMarks, showList } from "./lists.js";
import { play } from "./microphone.js";
import { tell } from "./notices.js";
import { grouped } from "./phrases.js";
import { ask, failing, get } from "./server.js";
import { announceErasure, change, refresh, state, watch } from "./state.js";

const DOWNLOAD_MS = 600_000; // for the browser to write the export out
const MODELS = { words: "Model of your words", voice: "Model of your voice", wake: "Model of your wake word" };

export function startData() {
  byId("data").addEventListener("open", refresh);
  for (const [field, list, show] of [["word-search", "words", showWords], ["message-search", "messages", showMessages]]) {
    byId(field).addEventListener("input", () => {
      clearMarks([list]);
      show();
    });
  }
  watch(() => {
    if (!byId("data").hidden) show();
  });

  onPress("export", async () => {
    tell("Making the export…");
    const href = URL.createObjectURL(await get("export").catch(failing("exported")));
    make("a", { href, download: `ownword-${new Date().toLocaleDateString("sv")}.zip` }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
    tell("The export is going to your downloads.");
  });
  const file = byId("import-file");
  onPress("choose-import", () => file.click());
  file.addEventListener("change", () => {
    if (file.files[0]) merge(file.files[0]).finally(() => (file.value = ""));
  });

  onPress("save-labels", saveLabels);
  onPress("erase", () => askToErase(true));
  onPress("erase-cancel", () => askToErase(false));
  onPress("erase-confirm", erase);
  byId("data").addEventListener("close", () => {
    askToErase(false, false);
    askForLabels(null);
    clearMarks();
  });
}

async function merge(file) {
  tell("Importing…");
  const added = await change("import", file);
  added.recordings += added.wake;
  const nouns = { recordings: "recording", writing: "piece", messages: "message", models: "model", bank: "banked message" };
  const parts = Object.entries(nouns).map(([name, noun]) => counted(added[name], noun));
  tell(`Imported ${parts[0]}, ${parts[4]}, ${parts[1]} of writing, ${parts[2]} and ${parts[3]}.`);
}

/** The safe answer takes the question's place, so that a second press erases nothing. */
function askToErase(isAsking, moveFocus = true) {
  byId("erase").hidden = isAsking;
  byId("erase-cancel").hidden = byId("erase-confirm").hidden = !isAsking;
  if (moveFocus) byId(isAsking ? "erase-cancel" : "erase").focus();
  if (isAsking) tell("What is erased cannot be brought back. Any model that learnt from it goes too.");
}

async function erase() {
  clearMarks();
  byId("word-search").value = byId("message-search").value = "";
  const isDraftErased = state.deleted_messages.some(({ text }) => text === message.value.trim());
  await change("erase-deleted");
  if (isDraftErased) clear();
  announceErasure();
  askForLabels(null);
  askToErase(false);
  byId("data-tab").focus({ preventScroll: true });
  tell(state.training.step ? "Erased. Learning again from what is left." : "Erased.");
}

function show() {
  byId("folder").textContent = state.folder;
  const stored = {
    recordings: state.recordings.map((item) => itemEntry("recordings", item)),
    writing: state.writing.map((item) => itemEntry("writing", item)),
    bank: state.bank.map((item) => itemEntry("bank", item)),
    wake: state.wake.map((item) => itemEntry("wake", item)),
    "own-models": Object.entries(state.models).flatMap(([kind, { versions, in_use }]) =>
      versions.map((version, place) => modelEntry(kind, place + 1, version, version.file === in_use))),
  };
  const deleted = [];
  for (const [id, entries] of Object.entries(stored)) {
    showList(id, entries.filter(({ action }) => action === "Delete").reverse());
    deleted.push(...entries.filter(({ action }) => action === "Restore").reverse());
  }
  const { phrases, recordings } = state.holding_banned;
  const alongside = (kind) => (text) => ({ key: `${kind} ${text}`, text, detail: `${kind} with a forgotten word. Restore the word to keep this.` });
  deleted.unshift(...recordings.map(({ caption }) => caption).map(alongside("Recording")), ...phrases.map(alongside("Saved phrase")));
  deleted.push(
    ...state.deleted_messages.map((each) => messageEntry(each, "Restore")),
    ...state.deleted_phrases.map((text) => textEntry(text, "Saved phrase", "Restore", "phrases/save")),
    ...state.banned.map((word) => textEntry(word, "Forgotten word", "Restore", "words/allow")),
  );
  showList("deleted", deleted);
  byId("erase").disabled = !deleted.length;
  byId("erase-confirm").textContent = `Erase ${counted(deleted.length, "item")} for ever`;
  showList("saved-phrases", [...grouped().values()].flat().map(phraseEntry));
  showWords();
  showMessages();
}

const textEntry = (text, detail, action, path) => ({ key: `${path} ${text}`, text, detail, action, path, body: { text } });

function movable(key, isDeleted) {
  return { key, action: isDeleted ? "Restore" : "Delete", path: `${key}/${isDeleted ? "restore" : "delete"}` };
}

function itemEntry(store, { id, caption, date, is_deleted }) {
  const extras = store === "writing" ? [] : [button("Play", () => play(`/page/${store}/${id}`), `Play ${caption}`)];
  const copies = state.copies[id]?.join(", ");
  const detail = copies ? `Some of its sentences are also in ${copies}. Delete that too, or they will stay.` : when(date);
  return { ...movable(`${store}/${id}`, is_deleted), text: caption, detail, extras };
}

function modelEntry(kind, number, { file, date, is_deleted }, isInUse) {
  const [key, text] = [`models/${kind}/${file}`, `${MODELS[kind]} ${number}`];
  const extras = isInUse || is_deleted ? [] : [button("Use", () => change(`${key}/use`), `Use ${text}`)];
  return { ...movable(key, is_deleted), text, detail: [isInUse && "In use", when(date)].filter(Boolean).join(", "), extras };
}

function phraseEntry({ text, group, short_form }) {
  const move = (name) => button(name, () => change(`phrases/move?earlier=${name === "Up"}`, { text }), `Move ${name.toLowerCase()}: ${text}`);
  const detail = [group && `In ${group}`, short_form && `Type ${short_form} for it`].filter(Boolean).join(". ");
  const extras = [move("Up"), move("Down"), button("Label", () => askForLabels({ text, group, short_form }), `Label ${text}`)];
  return { ...textEntry(text, detail, "Delete", "phrases/delete"), extras };
}

function askForLabels(phrase) {
  byId("labels").hidden = !phrase;
  byId("labelled").textContent = phrase?.text ?? "";
  byId("phrase-group").value = phrase?.group ?? "";
  byId("short-form").value = phrase?.short_form ?? "";
  if (phrase) byId("phrase-group").focus();
}

async function saveLabels() {
  const [group, short_form] = [byId("phrase-group").value, byId("short-form").value];
  await change("phrases/label", { text: byId("labelled").textContent, group, short_form });
  askForLabels(null);
  tell("Saved.");
}

function messageEntry({ id, text, count }, action) {
  const detail = action === "Restore" ? "Message" : count > 1 ? counted(count, "time") : "";
  return { ...movable(`messages/${id}`, action === "Restore"), text, detail };
}

/** Null if the search has changed meanwhile. */
async function search(path, field) {
  const text = byId(field).value.trim();
  const found = await ask(path, { text });
  return text === byId(field).value.trim() ? { ...found, text } : null;
}

async function showWords() {
  const found = await search("words", "word-search");
  if (!found) return;
  byId("word-count").textContent = counted(found.total, "word");
  const entries = found.words.map(({ word, count }) =>
    textEntry(word, count ? `Used ${counted(count, "time")}` : "Not used yet", "Forget", "words/forget"));
  if (found.is_erased) entries.unshift(textEntry(found.text, "Erased, and never suggested", "Restore", "words/allow"));
  showList("words", entries);
}

async function showMessages() {
  const found = await search("messages", "message-search");
  if (!found) return;
  byId("message-count").textContent = counted(found.total, "message");
  showList("messages", found.messages.map((each) => messageEntry(each, "Delete")));
}
