// Cutting what the microphone hears into phrases, at its pauses.

import { decibels } from "./microphone.js";

const ABOVE_ROOM = 9; // decibels
const QUIETEST_VOICE = -62;
const ROOM_RISES = 1.5; // decibels a second, so that a fan that starts up is soon the room
const LEAD_IN = 0.5, SHORTEST = 0.1, LONGEST = 60; // seconds

export class Phrasing {
  #blocks = [];
  #room = null;
  #voiced = 0; // seconds in this phrase
  #quiet = 0; // and since the last of them

  /** `pause()` is the seconds that end a phrase; `onPhrase` gets its blocks and their rate. */
  constructor(pause, onPhrase) {
    Object.assign(this, { pause, onPhrase });
  }

  hear(block, rate) {
    const [seconds, level] = [block.length / rate, decibels(block)];
    this.rate = rate;
    this.#blocks.push(block);
    // The zeros of a microphone that is starting up say nothing of the room.
    if (level > -100) this.#room = Math.min(level, (this.#room ?? -45) + ROOM_RISES * seconds);
    const isVoice = level > Math.max((this.#room ?? 0) + ABOVE_ROOM, QUIETEST_VOICE);
    this.#voiced += isVoice * seconds;
    this.#quiet = isVoice ? 0 : this.#quiet + seconds;
    if (!this.#voiced && this.pause() < Infinity) this.#blocks.splice(0, this.#blocks.length - LEAD_IN / seconds);
    else if (this.#quiet >= this.pause() || this.#blocks.length * seconds > LONGEST) this.end();
  }

  end() {
    const isHeld = this.pause() === Infinity; // so whatever was heard was meant
    if (this.#blocks.length && (isHeld || this.#voiced >= SHORTEST)) this.onPhrase(this.#blocks, this.rate);
    [this.#blocks, this.#voiced, this.#quiet] = [[], 0, 0];
  }
}
