const OPENING = /^\s*<(think|thinking)>/i;

/** Some chat templates put the opening tag in the prompt, so the output has only the closing one, on its own line. */
const LONE_CLOSING = /^<\/think>[ \t]*$/m;

/** An output without its leading reasoning blocks, or `undefined` when it was cut off inside one. */
export function answerOf(output: string): string | undefined {
  let answer = withoutUnopenedBlock(output);
  for (let opening = OPENING.exec(answer); opening; opening = OPENING.exec(answer)) {
    const closing = new RegExp(`</${opening[1]}>`, "i").exec(answer);
    if (!closing) return undefined;
    answer = textAfter(closing);
  }
  return answer;
}

function withoutUnopenedBlock(output: string): string {
  const closing = LONE_CLOSING.exec(output);
  return closing && !/<think>/i.test(output.slice(0, closing.index)) ? textAfter(closing) : output;
}

function textAfter(match: RegExpExecArray): string {
  return match.input.slice(match.index + match[0].length).trimStart();
}
