// Cutting what the microphone hears into phrases, at its pauses.

import { decibels, openMicrophone, wavOf } from "./microphone.js";
import { tell } from "./notices.js";
import { speaker } from "./speech.js";

const ABOVE_ROOM = 9; // decibels
const QUIETEST_VOICE = -62;
const ROOM_RISES = 1.5; // decibels a second, so that a fan that starts up is soon the room
const STEADY = 5; // blocks that must all be quieter, for the room to be
const LEAD_IN = 0.5, SHORTEST = 0.1, LONGEST = 60; // seconds

export class Phrasing {
  #blocks = [];
  #room = -45;
  #levels = []; // the latest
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
    // A microphone gives zeros as it starts, or when the computer is busy. Those say nothing of the
    // room, and nor does a block that is partly zeros, which would make the room's own noise a voice.
    if (level > -100) {
      this.#levels = [...this.#levels.slice(1 - STEADY), level];
      if (this.#levels.length === STEADY) this.#room = Math.min(Math.max(...this.#levels), this.#room + ROOM_RISES * seconds);
    }
    const isVoice = level > Math.max(this.#room + ABOVE_ROOM, QUIETEST_VOICE);
    this.#voiced += isVoice * seconds;
    this.#quiet = isVoice ? 0 : this.#quiet + seconds;
    if (!this.#voiced && this.pause() < Infinity) this.#blocks.splice(0, this.#blocks.length - LEAD_IN / seconds);
    else if (this.#quiet >= this.pause() || this.#blocks.length * seconds > LONGEST) this.end();
  }

  end() {
    const isHeld = this.pause() === Infinity; // so whatever was heard was meant
    const [blocks, voiced] = [this.#blocks, this.#voiced];
    [this.#blocks, this.#voiced, this.#quiet] = [[], 0, 0];
    if (blocks.length && (isHeld || voiced >= SHORTEST)) this.onPhrase(blocks, this.rate);
  }
}

/** A microphone that gives `onPhrase` each phrase as a WAV file, and that `toggle` shows to be on. */
export class Listening {
  #turn = null;

  constructor(toggle, meter, onPhrase) {
    Object.assign(this, { toggle, meter, onPhrase });
  }

  /** The seconds that end a phrase, if it is on. */
  get pause() {
    return this.#turn?.phrasing.pause();
  }

  async start(pause) {
    const phrasing = new Phrasing(pause, (blocks, rate) => this.onPhrase(wavOf(blocks, rate)));
    const turn = { phrasing };
    this.#turn = turn;
    const hear = (block, rate) => {
      if (!speaker.isSpeaking) phrasing.hear(block, rate);
    };
    try {
      turn.microphone = await openMicrophone(this.meter, hear, () => this.stop());
    } catch (error) {
      if (this.#turn === turn) this.#turn = null;
      throw error;
    }
    if (this.#turn !== turn) return turn.microphone.close(); // stopped while it was opening
    this.toggle.ariaPressed = true;
    tell("Listening.");
  }

  stop() {
    if (!this.#turn) return;
    const { microphone, phrasing } = this.#turn;
    this.#turn = null;
    microphone?.close();
    this.toggle.ariaPressed = false;
    tell("The microphone is off.");
    phrasing.end();
  }
}
