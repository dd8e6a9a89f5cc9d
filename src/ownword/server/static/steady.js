// Holding back a change to what is on offer while a dwell or a scan is aimed at it.

const holds = new Set();
const waiting = new Map();

export function hold(by, isHeld) {
  if (isHeld) holds.add(by);
  else holds.delete(by);
  if (holds.size) return;
  const changes = [...waiting.values()];
  waiting.clear();
  for (const change of changes) change();
}

/** It takes the place of any change of that name that is waiting. */
export function whenSteady(name, change, { atOnce = false } = {}) {
  waiting.delete(name);
  if (holds.size && !atOnce) waiting.set(name, change);
  else change();
}
