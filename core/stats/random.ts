const STEP = 0x6d2b79f5;

/** mulberry32: integer arithmetic only, so a seed gives the same stream on every machine. */
export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = seed | 0;
  }

  /** Fills `words` with the next random 32-bit words. */
  fill(words: Uint32Array): void {
    let state = this.#state;
    for (let index = 0; index < words.length; index++) {
      state = (state + STEP) | 0;
      let word = Math.imul(state ^ (state >>> 15), state | 1);
      word ^= word + Math.imul(word ^ (word >>> 7), word | 61);
      words[index] = word ^ (word >>> 14);
    }
    this.#state = state;
  }
}
