// Making and finding elements. Text goes in only as text, never as markup.

export const byId = (id) => document.getElementById(id);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];
export const isShown = (element) => element.getClientRects().length > 0;

export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter(Boolean));
  return element;
}

/** `label` tells a screen reader which of many like buttons this is. */
export function button(text, onPress, label) {
  const element = make("button", label ? { "aria-label": label } : {}, text);
  element.addEventListener("click", onPress);
  return element;
}

/** The button opens the chooser. Its input is emptied afterwards, so the same file can be chosen again. */
export function onChoosing(buttonId, inputId, take) {
  const input = byId(inputId);
  onPress(buttonId, () => input.click());
  input.addEventListener("change", () => take([...input.files]).finally(() => (input.value = "")));
}

export const onPress = (id, act) => byId(id).addEventListener("click", act);

/** A row of a list: what it is, a detail, and what can be done with it. */
export function row(text, detail, ...buttons) {
  const what = make("span", { class: "what" }, text, detail && make("span", { class: "hint" }, detail));
  return make("li", { class: "row", "data-row": "" }, what, ...buttons);
}

/** Replaces the children, and keeps the focus near where it was. */
export function fill(container, children) {
  const place = all("button", container).indexOf(document.activeElement);
  container.replaceChildren(...children);
  if (place < 0) return;
  const buttons = all("button", container);
  const tab = byId(container.closest("[role=tabpanel]").getAttribute("aria-labelledby"));
  (buttons[place] ?? buttons.at(-1) ?? tab).focus({ preventScroll: true });
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const when = (date) => (date ? new Date(date).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }) : "");

/** Everything that dwell and scanning can press. */
export const PRESSABLE = "button:enabled:not([data-by-hand], [aria-disabled]), input:not([type=file]), textarea, select";

/** `way` is the setting by which it is pressed. */
export function press(element, way) {
  if (element.matches("button")) return element.dispatchEvent(Object.assign(new MouseEvent("click", { bubbles: true }), { way }));
  element.focus();
  if (element.matches("select")) {
    // Its list opens only for a real click.
    element.selectedIndex = (element.selectedIndex + 1) % element.length;
    element.dispatchEvent(new Event("change"));
  }
}
