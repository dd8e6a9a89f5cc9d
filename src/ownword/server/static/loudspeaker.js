// Sound that the page itself plays.

import { complain } from "./notices.js";
import { request } from "./server.js";

const START_MS = 300, UNTAPPED_START_MS = 50;
const SPEECH_RATE = 24_000;
const AHEAD_SECONDS = 10; // of a long text are made before they are wanted
const NOTES = [880, 660, 880, 660], NOTE_SECONDS = 0.35; // hertz

let context = null;

const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Null while the browser is silent, as it is until a real click or key, which dwell is not. */
export async function loudspeaker() {
  context ??= new AudioContext({ sampleRate: SPEECH_RATE }); // so that pieces join without a click
  await Promise.race([context.resume(), wait(navigator.userActivation?.hasBeenActive === false ? UNTAPPED_START_MS : START_MS)]);
  return context.state === "running" ? context : null;
}

/** Resolves as it dies away, with whether the browser could make a sound. */
export async function chime() {
  const sound = await loudspeaker();
  if (!sound) return false;
  for (const [place, frequency] of NOTES.entries()) {
    const start = sound.currentTime + place * NOTE_SECONDS;
    const [note, volume] = [new OscillatorNode(sound, { frequency, type: "triangle" }), new GainNode(sound)];
    volume.gain.setTargetAtTime(0, start, NOTE_SECONDS / 2);
    note.connect(volume).connect(sound.destination);
    note.start(start);
    note.stop(start + 3 * NOTE_SECONDS);
  }
  await wait(1000 * NOTES.length * NOTE_SECONDS);
  return true;
}

/** Plays the server's speech as it arrives. It fails only if nothing has been played. */
export async function playSpeech(output, text, signal) {
  const reader = (await request("speech", { text })).body.getReader();
  const volume = new GainNode(output);
  const stopped = new Promise((resolve) => signal.addEventListener("abort", resolve));
  const until = (time) => Promise.race([stopped, wait(1000 * (time - output.currentTime))]);
  volume.connect(output.destination);
  stopped.then(() => volume.disconnect());
  let [end, odd] = [0, []]; // a piece may end in the middle of a sample
  while (!signal.aborted) {
    const { value } = await reader.read().catch(() => complain("the speech was cut off; say it again") ?? {});
    if (!value) break;
    const bytes = Uint8Array.from([...odd, ...value]);
    const samples = Float32Array.from(new Int16Array(bytes.buffer, 0, bytes.length >> 1), (x) => x / 32768);
    odd = bytes.slice(2 * samples.length);
    if (!samples.length) continue;
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: SPEECH_RATE });
    buffer.copyToChannel(samples, 0);
    const source = new AudioBufferSourceNode(output, { buffer });
    source.connect(volume);
    source.start((end = Math.max(end, output.currentTime)));
    end += buffer.duration;
    if (end > output.currentTime + AHEAD_SECONDS) await until(end - AHEAD_SECONDS);
  }
  reader.cancel().catch(() => {});
  if (!signal.aborted) await until(end + (output.outputLatency ?? 0));
}
