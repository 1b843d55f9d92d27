const OPENING = /^\s*<(think|thinking)>/i;

/** An output without its leading reasoning block, or `undefined` when it was cut off inside that block. */
export function answerOf(output: string): string | undefined {
  const opening = OPENING.exec(output);
  if (!opening) return output;
  const closing = new RegExp(`</${opening[1]}>`, "i").exec(output);
  return closing ? output.slice(closing.index + closing[0].length).trimStart() : undefined;
}
