// The lists of My data. A row that has been moved leaves a mark, so that none slides under a second tap.

import { button, byId, fill, make, row } from "./dom.js";
import { tell } from "./notices.js";
import { ask, failing } from "./server.js";
import { refresh } from "./state.js";

const AT_FIRST = 8; // rows, as scanning has to pass each
const DONE = { Delete: "Deleted", Forget: "Forgotten", Restore: "Restored" };

const lists = {}; // for each: its entries, how many are on show, and the marks

/**
 * An entry has a `key`, a `text`, a `detail` and `extras`, which are buttons. Its `action`, if it has
 * one, is asked of the server at `path` with `body`.
 */
export function showList(id, entries) {
  lists[id] ??= { count: AT_FIRST, marks: [] };
  const list = lists[id];
  list.marks = list.marks.filter((mark) => mark.isAsked || !entries.some(({ key }) => key === mark.key));
  list.entries = entries;
  const shown = entries.filter(({ key }) => !list.marks.some((mark) => mark.key === key));
  for (const mark of list.marks.toSorted((one, other) => one.place - other.place)) shown.splice(mark.place, 0, mark);
  const rows = shown.slice(0, list.count).map((entry, place) => rowOf(id, entry, place));
  if (shown.length > list.count) {
    const showMore = () => {
      list.count *= 4;
      showList(id, entries);
    };
    rows.push(row("", `${shown.length - list.count} more`, button("Show more", showMore)));
  }
  fill(byId(id), rows.length ? rows : [make("li", { class: "hint" }, "None.")]);
}

export function clearMarks(ids = Object.keys(lists)) {
  for (const id of ids) if (lists[id]) lists[id].marks = [];
}

function rowOf(id, entry, place) {
  const { text, detail, extras = [], action, isMark } = entry;
  if (!isMark) return row(text, detail, ...extras, action && button(action, () => move(id, entry, place), `${action} ${text}`));
  const mark = row(text, detail, make("button", { "aria-disabled": true }, DONE[action]));
  mark.classList.add("moved");
  return mark;
}

async function move(id, entry, place) {
  const [list, mark] = [lists[id], { ...entry, place, isMark: true, isAsked: true }];
  list.marks.push(mark);
  showList(id, list.entries);
  try {
    await ask(entry.path, entry.body).catch(failing("done"));
  } catch (error) {
    list.marks = list.marks.filter((each) => each !== mark);
    showList(id, list.entries);
    throw error;
  }
  tell(entry.action === "Restore" ? "Restored." : "Moved to Deleted, at the foot of this page, where you can restore it.");
  await refresh();
  mark.isAsked = false;
}
