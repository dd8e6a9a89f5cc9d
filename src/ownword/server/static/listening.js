// Sending the microphone to the server, which says where phrases end and what they are.

import { openMicrophone, wavOf } from "./microphone.js";
import { complain, tell } from "./notices.js";
import { ask } from "./server.js";
import { ownSpeech } from "./speech.js";
import { erasure, state } from "./state.js";

export const MISSED = "Something was said while the computer spoke. Please say it again.";

const KEPT_SECONDS = 65; // a little more than the longest phrase
const LEAST_SENT = 2, MOST_SENT = 500; // blocks at once
const MOST_OWN_SPEECH = 2000; // characters

/** One spell of listening. Its sound stays here, so that a phrase can be kept as it was recorded. */
class Stream {
  #blocks = []; // each has its `samples`, and the `own` speech that it may hold
  #dropped = 0;
  #sent = 0; // these count from the first of all
  #settled = 0;
  #sending = null;
  #isOpen = true;
  #hasWords = false;

  constructor(how, onEvent, onFailure) {
    Object.assign(this, { how, onEvent, onFailure });
  }

  hear(samples, rate) {
    Object.assign(this, { rate, seconds: samples.length / rate });
    this.#blocks.push({ samples, own: ownSpeech() });
    if (this.#unsent().length >= LEAST_SENT) this.#sending ??= this.#send();
  }

  end() {
    this.#isOpen = false;
    return this.#blocks.length && (this.#sending ??= this.#send());
  }

  #unsent = () => this.#blocks.slice(this.#sent - this.#dropped);

  /** One request at a time, with all that has come meanwhile. */
  async #send() {
    try {
      this.name ??= await ask("listen", { rate: this.rate, is_partner: this.how.isPartner, is_assistant: this.how.isAssistant, is_resumed: this.how.isResumed, after: this.how.after });
      if (this.how.isAssistant && !this.#sent) this.#skipWaiting();
      let isLast = false;
      while (!isLast && (this.#unsent().length >= LEAST_SENT || !this.#isOpen)) isLast = await this.#sendSome();
      this.#sending = null;
    } catch (error) {
      const since = Math.max(this.#settled, this.#dropped);
      if (this.#hasWords || this.how.isHeld) this.onEvent({ event: "failed", wav: this.#wav(since) });
      this.onFailure(error);
    }
  }

  /** Getting ready may take a minute, and what was said meanwhile is not for the assistant to act on. */
  #skipWaiting() {
    this.#sent = this.#blocks.length - 1;
    this.onEvent({ event: "ready" });
  }

  async #sendSome() {
    const unsent = this.#unsent();
    const own = unsent[0]?.own ?? "";
    const change = unsent.findIndex((block, place) => block.own !== own || place === MOST_SENT);
    const blocks = change < 0 ? unsent : unsent.slice(0, change);
    const pause = this.how.isHeld ? Infinity : !this.how.isPartner && state.settings.pause_seconds;
    const query = new URLSearchParams({
      stream: this.name,
      own_speech: own.slice(0, MOST_OWN_SPEECH).toWellFormed(),
      repeats: Boolean(this.how.mayRepeat && state.settings.repeats),
      is_last: !this.#isOpen && change < 0,
      ...(pause && { pause }), // or else the voice's own
    });
    const events = await ask(`${this.how.isAssistant ? "assist" : "hear"}?${query}`, new Blob(blocks.map(({ samples }) => samples)));
    this.#sent += blocks.length;
    for (const event of events) this.#pass(event);
    this.#dropped += this.#blocks.splice(0, this.#sent - this.#dropped - (this.how.isAssistant ? 0 : KEPT_SECONDS) / this.seconds).length;
    return query.get("is_last") === "true";
  }

  #pass(event) {
    const [first, last] = [event.start, event.end].map((time) => Math.round(time / this.seconds));
    const isPhrase = !this.how.isAssistant && (event.event === "text" || event.event === "unclear");
    this.#hasWords = event.event === "partial" && Boolean(event.text);
    if (isPhrase) this.#settled = last;
    this.onEvent({ ...event, wav: isPhrase ? this.#wav(first, last) : null });
  }

  #wav(first, last = Infinity) {
    const blocks = this.#blocks.slice(Math.max(first - this.#dropped, 0), last - this.#dropped);
    return wavOf(blocks.filter(({ own }) => !own).map(({ samples }) => samples), this.rate);
  }
}

/** A microphone that gives `onEvent` what is heard, and that `toggle` shows to be on. */
export class Listening {
  #turn = null;

  constructor(toggle, meter, onEvent) {
    Object.assign(this, { toggle, meter, onEvent, label: toggle.textContent });
    erasure.addEventListener("erased", () => this.stop()); // or it would go on with what was erased
  }

  /** What it was started with, if it is on. */
  get how() {
    return this.#turn?.stream.how;
  }

  /** `how` may have `isHeld`, `isPartner`, `isAssistant`, `isResumed`, `mayRepeat`, and the conversation as `after`. */
  async start(how) {
    const fail = (error) => {
      if (this.#turn === turn) this.stop();
      complain(error);
    };
    const turn = { stream: new Stream(how, this.onEvent, fail) };
    this.#turn = turn;
    try {
      turn.microphone = await openMicrophone(this.meter, (...block) => turn.stream.hear(...block), () => this.stop());
    } catch (error) {
      if (this.#turn === turn) this.#turn = null;
      throw error;
    }
    if (this.#turn !== turn) return turn.microphone.close(); // stopped while it was opening
    if (!how.isHeld) this.#show(true);
    tell("Listening.");
  }

  /** Resolves when the last of its sound has been heard. */
  stop() {
    if (!this.#turn) return;
    const { microphone, stream } = this.#turn;
    this.#turn = null;
    microphone?.close();
    this.#show(false);
    tell("The microphone is off.");
    return stream.end();
  }

  #show(isOn) {
    this.toggle.textContent = isOn ? "Stop listening" : this.label;
    this.toggle.classList.toggle("listening", isOn);
    this.toggle.dispatchEvent(new Event("change"));
  }
}
