// The My data tab.

import { button, byId, counted, fill, make, onPress, row } from "./dom.js";
import { play } from "./microphone.js";
import { tell } from "./notices.js";
import { ask, get } from "./server.js";
import { change, refresh, state, watch } from "./state.js";

const AT_FIRST = 8; // rows of a list, as scanning has to pass each
const DOWNLOAD_MS = 600_000; // for the browser to write the export out
const shown = {};

export function startData() {
  byId("data").addEventListener("open", refresh);
  byId("word-search").addEventListener("input", showWords);
  watch(() => byId("data").hidden || show());

  onPress("export", async () => {
    tell("Making the export…");
    const href = URL.createObjectURL(await get("export"));
    make("a", { href, download: `ownword-${new Date().toLocaleDateString("sv")}.zip` }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
    tell("The export is going to your downloads.");
  });
  const file = byId("import-file");
  onPress("choose-import", () => file.click());
  file.addEventListener("change", () => file.files[0] && merge(file.files[0]).finally(() => (file.value = "")));

  onPress("erase", () => askToErase(true));
  onPress("erase-cancel", () => askToErase(false));
  onPress("erase-confirm", async () => {
    await change("erase-deleted");
    askToErase(false);
    byId("data-tab").focus({ preventScroll: true });
    tell("Erased.");
  });
  byId("data").addEventListener("close", () => askToErase(false, false));
}

async function merge(file) {
  tell("Importing…");
  const added = await change("import", file);
  const nouns = { recordings: "recording", writing: "piece", messages: "message", models: "model" };
  const parts = Object.entries(nouns).map(([name, noun]) => counted(added[name], noun));
  tell(`Imported ${parts[0]}, ${parts[1]} of writing, ${parts[2]} and ${parts[3]}.`);
}

/** The safe answer takes the question's place, so that a second press erases nothing. */
function askToErase(isAsking, moveFocus = true) {
  byId("erase").hidden = isAsking;
  byId("erase-cancel").hidden = byId("erase-confirm").hidden = !isAsking;
  if (moveFocus) byId(isAsking ? "erase-cancel" : "erase").focus();
  if (isAsking) tell("What is erased cannot be brought back.");
}

function show() {
  byId("folder").textContent = state.folder;
  const deleted = state.deleted_phrases.map((text) => textRow(text, "Saved phrase", "Restore", "phrases/save"));
  deleted.push(...state.banned.map((word) => textRow(word, "Forgotten word", "Restore", "words/allow")));
  for (const shelf of ["recordings", "writing"]) {
    const items = state[shelf].toReversed();
    showList(shelf, items.filter((item) => !item.is_deleted).map((item) => itemRow(shelf, item)));
    deleted.unshift(...items.filter((item) => item.is_deleted).map((item) => itemRow(shelf, item)));
  }
  showList("deleted", deleted);
  byId("erase").disabled = !deleted.length;
  byId("erase-confirm").textContent = `Erase ${counted(deleted.length, "item")} for ever`;
  showList("saved-phrases", state.phrases.map((text) => textRow(text, "", "Delete", "phrases/delete")));
  showWords();
}

function mover(action, what, path, body) {
  const move = async () => {
    await change(path, body);
    tell(action === "Restore" ? "Restored." : "Moved to Deleted, at the foot of this page, where you can restore it.");
  };
  return button(action, move, `${action} ${what}`);
}

const textRow = (text, detail, action, path) => row(text, detail, mover(action, text, path, { text }));

function itemRow(shelf, { id, caption, date, is_deleted }) {
  const action = is_deleted ? "Restore" : "Delete";
  return row(
    caption,
    new Date(date).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
    shelf === "recordings" && button("Play", () => play(`/page/recordings/${id}`), `Play ${caption}`),
    mover(action, caption, `${shelf}/${id}/${action.toLowerCase()}`),
  );
}

function showList(id, rows) {
  const count = (shown[id] ??= AT_FIRST);
  const showMore = () => show((shown[id] *= 4));
  const more = rows.length > count ? [row("", `${rows.length - count} more`, button("Show more", showMore))] : [];
  fill(byId(id), rows.length ? [...rows.slice(0, count), ...more] : [make("li", { class: "hint" }, "None.")]);
}

async function showWords() {
  const text = byId("word-search").value.trim();
  const { total, words } = await ask("words", { text });
  if (text !== byId("word-search").value.trim()) return;
  byId("word-count").textContent = counted(total, "word");
  const wordRow = ({ word, count }) => textRow(word, `Used ${counted(count, "time")}`, "Forget", "words/forget");
  showList("words", words.map(wordRow));
}
