/** The texts that a judge's request holds under this name. */
export function fenced({ body }, name) {
  const parts = body.messages[1].content.matchAll(new RegExp(`<data name="${name}">\n(.*?)\n</data>`, "gs"));
  return [...parts].map(([, text]) => text);
}

export const ruling = (verdict, unsupported_claim) =>
  JSON.stringify({ reason: "Because.", unsupported_claim, verdict });

export const isModelCheck = ({ body }) => body.messages[0].content.includes('"verdict"');

/** A script for model checks. The rubric "Says X" wants an X, and a sentence is grounded if a passage has it. */
export function carefulJudge(request) {
  const [output] = fenced(request, "output");
  const word = /The rubric: Says (\w+)/.exec(request.body.messages[0].content)?.[1];
  if (word) return ruling(output.includes(word) ? "yes" : "no");
  const context = fenced(request, "context").join("\n");
  const claim = output.split(/(?<=\.) /).find((sentence) => !context.includes(sentence));
  return ruling(claim ? "no" : "yes", claim ?? "");
}

/** Has the judge's variables name this endpoint, for `using`. Test files share one environment, so none is really set. */
export function judgeAt({ url }) {
  const variables = { EVALSMITH_JUDGE_BASE_URL: url, EVALSMITH_JUDGE_MODEL: "judge" };
  const { get } = Deno.env;
  Deno.env.get = (name) => variables[name] ?? get(name);
  return { [Symbol.dispose]: () => Deno.env.get = get };
}
