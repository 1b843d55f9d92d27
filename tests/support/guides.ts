// What the tests of the manual share: its fenced blocks, and stand-ins for the model that a guide names.
import { join } from "node:path";
import { marked } from "marked";
import { ROOT } from "./cli.ts";
import { calling, completion, scriptedEndpoint } from "./endpoint.ts";

export function fencedBlocks(markdown) {
  const blocks = [];
  marked.walkTokens(marked.lexer(markdown), ({ type, lang, text }) => {
    if (type !== "code" || !lang) return;
    const [language, ...words] = lang.split(/\s+/);
    const options = Object.fromEntries(words.map((word) => word.split("=")));
    blocks.push({ language, options, text });
  });
  return blocks;
}

/** Knows a tool by its description, and answers with what the tool said. */
function shopAssistant({ messages, tools }) {
  const { role, content } = messages.at(-1);
  if (role === "tool") return `I found: ${content}`;
  const id = /A-\d/.exec(content)?.[0];
  const forOrders = tools.find((tool) => tool.function.description.includes("order"));
  return calling(id && forOrders ? [forOrders.function.name, { id }] : ["search_help", { query: content }]);
}

/** Repeats the rule of its prompt that fits the question. */
function supportDesk({ messages }) {
  const [rules, question] = messages.at(-1).content.split("Customer:");
  const topic = /refund|password|late/.exec(question)[0];
  const rule = rules.split("\n").find((line) => line.includes(topic)) ?? "I cannot help with that.";
  return rules.includes("not human") ? `As an AI, I say: ${rule}` : rule;
}

function scriptedModel({ body, text }) {
  const usage = { prompt_tokens: Math.ceil(text.length / 4), completion_tokens: 10 };
  return completion(body.tools ? shopAssistant(body) : supportDesk(body), { usage });
}

/** A page whose local model is a scripted one, for `await using`. `requests` keeps what that was asked. */
export function pageWithModel(path) {
  const endpoint = scriptedEndpoint(scriptedModel);
  const markdown = Deno.readTextFileSync(join(ROOT, path))
    .replaceAll("http://localhost:11434/v1", endpoint.url)
    // Deno has the SDK already, so nothing is installed.
    .replace(
      "command: node, args: [",
      `command: deno, args: [run, -A, --config, ${JSON.stringify(join(ROOT, "deno.json"))}, `,
    );
  return { ...endpoint, markdown };
}
