// Runs on the audio thread, and hands the samples over in blocks of about 20 ms.

registerProcessor("capture", class extends AudioWorkletProcessor {
  block = new Float32Array(128 * Math.round(sampleRate / 6400));
  filled = 0;

  process([[samples]]) {
    if (!samples) return true;
    this.block.set(samples, this.filled);
    this.filled = (this.filled + samples.length) % this.block.length;
    if (!this.filled) this.port.postMessage(this.block);
    return true;
  }
});
