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

/** The text with a chosen word or phrase added, and how much of the text `after` it takes the place of. */
export function spaced(before, words, after, { isBegun = false } = {}) {
  const lead = !isBegun && WANTS_SPACE.test(before.slice(-4)) ? withSpace(before) : before;
  const trail = CLOSES.test(after) ? "" : " ";
  return { text: lead + words + trail, takes: Number(Boolean(trail) && after.startsWith(" ")) };
}

/** A full stop that stood apart began no number, then, and joins its word. */
const withSpace = (text) => `${text.slice(0, -NEAR)}${text.slice(-NEAR).replace(/(?<=\S) (?=\.+$)/, "")} `;

/** A phrase as it is written there. An address keeps its case. */
export const cased = (before, phrase) =>
  (opensSentence(`${before} `) ? phrase.replace(/^\p{Ll}(?=[\p{Ll}']*([\s,!?]|\.?$))/u, (first) => first.toUpperCase()) : phrase);

/**
 * The text after a key, and what is `soft` then: a "space"; a "mark" that took one's place, which the
 * next key may move back; or several "stops" that did.
 * `isMended` if a word was changed. `contractions` has "don't" under "dont".
 */
export function typed(before, key, soft, contractions) {
  const [near, stem, last] = [before.slice(-NEAR), before.slice(0, -1), before.at(-1)];
  const isLetter = /\p{L}/u.test(key);
  if (key === " ") {
    if (/\S $/.test(near)) return { text: before };
    const mended = before.slice(0, -near.length) + withLastWordMended(near, contractions);
    return { text: withSpace(mended), isMended: mended !== before };
  }
  if (soft === "mark") {
    const opens = last === "." ? /\d/.test(key) : isLetter && !"stdmlrv".includes(key.toLowerCase());
    if (opens) return { text: `${stem} ${last}${key}` }; // .5, or a quotation
  }
  if (soft && last === "." && key === ".") return { text: before + key, soft: "stops" };
  if (soft && last === "." && isLetter) return { text: `${before} ${key}` };
  if (/\S $/.test(near) && CLOSES.test(key)) {
    const mayBeNumber = /\d $/.test(near) && ".,:".includes(key); // as 2.5 and 7:30 begin
    if (mayBeNumber) return { text: (soft ? stem : before) + key };
    // A full stop gets no space yet, or nothing would tell "pain. 5 mg" from "pain .5 mg".
    if (soft && key === ".") return { text: stem + key, soft: "mark" };
    if (soft || ",!?".includes(key)) return { text: `${stem}${key} `, soft: "space" };
  }
  if (soft && "'’".includes(key) && /\p{L} $/u.test(near)) {
    const word = stem.replace(/(?<=\p{L})['’]\p{L}+$/u, ""); // they may be going on with "don't"
    return { text: word + key, soft: word === stem && "mark" };
  }
  return { text: before + (isLetter && PARTS_WORDS.test(near) ? " " : "") + key };
}

function withLastWordMended(text, contractions) {
  return text.replace(/(?<=^|[\s"“(])\p{L}\p{Ll}*(?=(['’](m|d|ll|ve))?$)/u, (word) => {
    const lower = word.toLowerCase();
    const proper = Object.hasOwn(contractions, lower) ? contractions[lower] : word;
    return word === lower ? proper : word[0] + proper.slice(1);
  });
}
