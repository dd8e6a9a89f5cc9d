// The one rule for spaces and capitals. Each function takes the text before the cursor.
//
// A space that was added for the person is "soft": what they type next may move it or take its place.

const EMOJI = String.raw`\p{ExtPict}\p{EMod}\p{RI}\ufe0f`;
const WANTS_SPACE = new RegExp(String.raw`([\p{L}\p{M}\p{N}.,;:!?…%\p{Pf}\p{Pe}${EMOJI}]|\S["'])$`, "u");
const PARTS_WORDS = new RegExp(String.raw`(^|\s)[^\s/@]*[,!?${EMOJI}]$`, "u"); // but not in an address
const SENTENCE_END = /(^|\n|(?<!\b(mrs?|ms|dr|prof|st|vs|\p{L}\.\p{L})|\.)\.["'”’)]*\s|[!?]["'”’)]*\s)[\s"'“‘(]*$/iu;
const CLOSES = /^[.,!?;:%…)]/;
const NEAR = 200; // characters; nothing further back matters

export const opensSentence = (before) => SENTENCE_END.test(before.slice(-NEAR));

/** What to add for a chosen word or phrase, and how much of the text `after` it takes the place of. */
export function spaced(before, words, after, { isBegun = false } = {}) {
  const lead = !isBegun && WANTS_SPACE.test(before.slice(-4)) ? " " : "";
  const trail = CLOSES.test(after) ? "" : " ";
  return { text: lead + words + trail, takes: Number(Boolean(trail) && after.startsWith(" ")) };
}

/** A phrase as it is written there. An address keeps its case. */
export const cased = (before, phrase) =>
  (opensSentence(`${before} `) ? phrase.replace(/^\p{Ll}(?=[\p{Ll}']*([\s,!?]|\.?$))/u, (first) => first.toUpperCase()) : phrase);

/**
 * The text after a key, and what is `soft` then: "space", "stop" if a full stop has moved too, or
 * nothing. `isMended` if a word was changed. `contractions` has "don't" under "dont".
 */
export function typed(before, key, soft, contractions) {
  const [near, stem] = [before.slice(-NEAR), before.slice(0, -1)];
  const isSpaced = /\S $/.test(near);
  if (key === " ") {
    const mended = isSpaced ? before : before.slice(0, -near.length) + withLastWordMended(near, contractions);
    return { text: isSpaced ? before : `${mended} `, isMended: mended !== before };
  }
  if (soft === "stop" && /\d/.test(key)) return { text: `${before.slice(0, -2)} .${key}` }; // .5 is not 5
  if (isSpaced && CLOSES.test(key)) {
    const mayBeNumber = /\d $/.test(near) && ".,:".includes(key); // as 2.5 and 7:30 begin
    if (mayBeNumber) return { text: (soft ? stem : before) + key };
    const isStop = key === "." && /\p{L} $/u.test(near);
    if (soft || ".,!?".includes(key)) return { text: `${stem}${key} `, soft: isStop ? "stop" : "space" };
  }
  if (soft && "'’".includes(key) && /\p{L} $/u.test(near)) return { text: stem.replace(/(?<=\p{L})['’]\p{L}+$/u, "") + key };
  if (/\p{L}/u.test(key) && PARTS_WORDS.test(near)) return { text: `${before} ${key}` };
  return { text: before + key };
}

function withLastWordMended(text, contractions) {
  return text.replace(/(?<=^|[\s"“(])\p{L}+(?=(['’](m|d|ll|ve))?$)/u, (word) => {
    const lower = word.toLowerCase();
    const proper = Object.hasOwn(contractions, lower) ? contractions[lower] : word;
    if (word.length > 1 && word === word.toUpperCase()) return proper.toUpperCase();
    return proper === word ? word : word === lower ? proper : word[0] + proper.slice(1);
  });
}
