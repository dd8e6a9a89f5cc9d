// Banking a folder of earlier recordings.

import { byId, counted, fill, make, onChoosing } from "./dom.js";
import { sentence, tell } from "./notices.js";
import { change, erasure, state, watch } from "./state.js";

export function startBank() {
  onChoosing("choose-bank", "bank-files", add);
  erasure.addEventListener("erased", () => fill(byId("not-banked"), []));
  watch(() => (byId("banked").textContent = `${counted(state.bank.filter((item) => !item.is_deleted).length, "message")} so far.`));
}

async function add(files) {
  const form = new FormData();
  for (const file of files) form.append("files", file, file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name);
  tell("Reading the recordings…");
  const { texts, skipped } = await change("bank-folder", form);
  fill(byId("not-banked"), skipped.map((each) => make("li", {}, sentence(each))));
  tell(`Banked ${counted(texts.length, "message")}.${skipped.length ? ` ${skipped.length} left out; see below.` : ""} My data lists them.`);
}
