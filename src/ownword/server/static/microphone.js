// The microphone's own samples, and sounds made of them.

const ADVICE = {
  NotAllowedError: "the microphone is blocked; allow it with the icon beside this page’s address, and try again",
  NotFoundError: "no microphone was found; plug one in, and try again",
  NotReadableError: "the microphone is busy; close the program that is using it, and try again",
};

export const decibels = (block) => 10 * Math.log10(block.reduce((sum, x) => sum + x * x, 0) / block.length + 1e-12);

/** Calls `onBlock(samples, rate)` until `close()`, and `onEnd` if it is unplugged. */
export async function openMicrophone(meter, onBlock, onEnd) {
  if (!navigator.mediaDevices) {
    throw new Error("browsers offer the microphone only on this computer or over HTTPS; open the page where ownword runs");
  }
  // The clean-up that suits calls would alter the voice, and can take a weak one for noise.
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch((error) => {
    throw new Error(ADVICE[error.name] ?? `the microphone would not open (${error.message}); try another`);
  });
  const [track] = stream.getAudioTracks();
  const context = new AudioContext({ sampleRate: track.getSettings().sampleRate });
  await context.audioWorklet.addModule("/static/capture.js").catch(() => {
    track.stop();
    context.close();
    throw new Error("the microphone cannot start while ownword has stopped; run “ownword serve” again");
  });
  const mono = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" };
  const capture = new AudioWorkletNode(context, "capture", mono);
  capture.port.onmessage = ({ data }) => {
    meter.value = 1 + decibels(data) / 60;
    onBlock(data, context.sampleRate);
  };
  context.createMediaStreamSource(stream).connect(capture);
  track.onended = onEnd;
  return {
    close() {
      capture.port.onmessage = null;
      track.stop();
      context.close();
      meter.value = 0;
    },
  };
}

/** A WAV file of 32-bit floats, which is exactly what the browser gave. */
export function wavOf(blocks, rate) {
  const bytes = blocks.reduce((sum, block) => sum + block.byteLength, 0);
  const [long, short] = [Uint32Array, Uint16Array].map((type) => (...numbers) => type.from(numbers));
  const format = [short(3, 1), long(rate, 4 * rate), short(4, 32)]; // floats, in one channel
  const header = ["RIFF", long(36 + bytes), "WAVEfmt ", long(16), ...format, "data", long(bytes)];
  return new Blob([...header, ...blocks], { type: "audio/wav" });
}

const player = new Audio();

export function play(address) {
  player.src = address;
  return player.play().catch((error) => {
    if (error.name === "AbortError") return; // by the next one
    throw new Error(error.name === "NotAllowedError"
      ? "the browser plays recordings only after a real click or key; make one anywhere on the page"
      : "that recording would not play; check that ownword is running");
  });
}
