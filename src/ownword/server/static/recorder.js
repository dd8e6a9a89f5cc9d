// Recording one take at a time.

import { decibels, openMicrophone, wavOf } from "./microphone.js";
import { complain, tell } from "./notices.js";

const DOUBLE_MS = 600; // the second of a double tap would stop a take that has hardly begun
const TOO_QUIET = -50, CLIPPED = 0.001; // decibels at the loudest; and the share at full scale

export class Recorder {
  #turn = null; // while the microphone is open
  #pressedAt = -Infinity;

  /** `onTake` is given the `wav`, and any `advice` on its level. */
  constructor(button, meter, longestSeconds, { onChange, onTake }) {
    Object.assign(this, { button, meter, longestSeconds, onChange, onTake });
  }

  get isOn() {
    return Boolean(this.#turn);
  }

  toggle() {
    if (performance.now() - this.#pressedAt < DOUBLE_MS) return;
    this.#pressedAt = performance.now();
    return this.#turn ? this.stop() : this.#start();
  }

  stop() {
    if (!this.#turn) return;
    const { microphone, blocks, rate } = this.#turn;
    this.#turn = null;
    microphone?.close();
    this.#show();
    if (!blocks.length) return complain("nothing was recorded; press Record, and wait until it turns red");
    return this.onTake({ wav: wavOf(blocks, rate), advice: adviceOn(blocks) });
  }

  async #start() {
    const turn = (this.#turn = { blocks: [] });
    const hear = (block, rate) => {
      turn.rate = rate;
      turn.blocks.push(block);
      if (turn.blocks.length * block.length > this.longestSeconds * rate) this.stop();
    };
    try {
      this.#show();
      turn.microphone = await openMicrophone(this.meter, hear, () => this.stop());
      if (this.#turn === turn) tell("Recording. Say the phrase, and then press Stop.");
      else turn.microphone.close();
    } catch (error) {
      this.#turn = null;
      throw error;
    } finally {
      this.#show();
    }
  }

  #show() {
    this.button.classList.toggle("live", Boolean(this.#turn?.microphone));
    this.onChange();
  }
}

function adviceOn(blocks) {
  if (Math.max(...blocks.map(decibels)) < TOO_QUIET) return "It is very quiet, so move closer and record it again.";
  const peaks = blocks.reduce((sum, block) => sum + block.filter((x) => Math.abs(x) > 0.99).length, 0);
  return peaks > CLIPPED * blocks.length * blocks[0].length ? "It is too loud, so move back and record it again." : "";
}
