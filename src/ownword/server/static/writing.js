// Adding files of the person's writing, and asking whose words they are when that is unclear.

import { button, byId, counted, fill, onChoosing, row } from "./dom.js";
import { sentence, tell } from "./notices.js";
import { change, erasure, state, watch } from "./state.js";

const MOST_MB = 50;

let uploads = []; // of the latest choice of files: each with its `result` or its `error`

export function startWriting() {
  const zone = byId("drop");
  onChoosing("choose-writing", "writing-files", add);
  // Anywhere on the page, as a file that missed would otherwise open in its place.
  for (const name of ["dragover", "dragleave", "drop"]) {
    addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", name === "dragover");
      if (name !== "drop") return;
      if (byId("teach").hidden) tell("To add writing, drop it on the Teach tab.");
      else add([...event.dataTransfer.files]);
    });
  }
  erasure.addEventListener("erased", () => {
    uploads = [];
    show();
  });
  watch(() => (byId("written").textContent = `${counted(state.writing.filter((item) => !item.is_deleted).length, "file")} so far.`));
}

function add(files) {
  const added = files.sort((one, other) => one.lastModified - other.lastModified).map((file) => ({ file }));
  uploads = [...uploads.filter(({ error }) => error?.names), ...added];
  return send(added, {});
}

async function send(some, answer) {
  for (const upload of some) {
    upload.answer = { ...upload.answer, ...answer };
    upload.error = null;
    show();
    try {
      const query = new URLSearchParams({ name: upload.file.name, ...upload.answer });
      upload.result = await change(`writing?${query}`, await contentOf(upload.file));
    } catch (error) {
      upload.error = error;
    }
  }
  show();
  const words = uploads.reduce((sum, { result }) => sum + (result?.words ?? 0), 0);
  const failed = uploads.filter(({ error }) => error).length;
  const rest = failed ? `${counted(failed, "file")} not added; see below.` : "They will be learnt when you next train.";
  tell(`Added ${counted(words, "word")}. ${rest}`);
}

async function contentOf(file) {
  if (file.size > MOST_MB * 1e6) throw new Error(`it is over ${MOST_MB} MB; give a smaller file`);
  const content = await file.arrayBuffer().catch(() => {
    throw new Error("it cannot be read; if it is a folder, choose the files in it");
  });
  return new Blob([content]);
}

function show() {
  fill(byId("added"), uploads.map((upload) => {
    const { file, result, error } = upload;
    if (error?.names) return row(file.name, `${sentence(error.message)} ${error.names.length ? "Which is you?" : ""}`, ...answers(upload));
    return row(file.name, error ? sentence(error.message) : result?.summary ?? "Reading…");
  }));
}

/** A name answers for every file that offers it. */
function answers(upload) {
  const { names, is_whole } = upload.error;
  const offering = (name) => uploads.filter(({ error }) => error?.names?.includes(name));
  return [
    ...names.map((author) => button(author, () => send(offering(author), { author }))),
    !is_whole && button("Leave that part out", () => send([upload], { unclear: "drop" })),
    button("It is all mine", () => send([upload], { author: "", unclear: "keep" })),
  ];
}
