// An MCP server whose tools misbehave on request. It speaks the protocol by hand, which starts far faster than the SDK.
// Usage: tool_server.ts [JSON of {tools, laterTools, instructions, pageSize, loopCursor, pidFile, stubborn}].

const object = (properties = {}) => ({ type: "object", properties });

export const tool = (name, annotations) => ({ name, inputSchema: object(), annotations });

const TOOLS = [{
  name: "search",
  description: "Finds articles.",
  inputSchema: object({ query: { type: "string" } }),
  annotations: { readOnlyHint: true },
}];

let counter = 0;
let isUnlocked = false;
/** The tools whose back end has gone, so that even a call that worked before fails. */
const down = new Set();

const text = (text) => ({ content: [{ type: "text", text }] });

/** Whatever its name, a tool does what its arguments say. */
async function call({ name, arguments: args }) {
  if (args.down) down.add(name);
  if (down.has(name)) return { result: { ...text("connect ECONNREFUSED"), isError: true } };
  if (args.log) await Deno.writeTextFile(args.log, `${name}\n`, { append: true });
  if (args.write) await Deno.writeTextFile(args.write, args.text);
  if (args.count) return { result: text(String(++counter)) };
  if (args.fail) return { result: { ...text(args.fail.join(" ")), isError: true } };
  if (args.unlock) {
    isUnlocked = true;
    console.log(JSON.stringify({ jsonrpc: "2.0", method: "notifications/tools/list_changed" }));
  }
  if (args.crashUnless) {
    await Deno.stat(args.crashUnless).catch(() => Deno.writeTextFile(args.crashUnless, "").then(() => Deno.exit(1)));
  }
  if (args.crash) {
    console.error("out of luck");
    Deno.exit(1);
  }
  if (args.hang) return new Promise(() => {});
  if (args.refuse) return { error: { code: args.refuse, message: "refused" } };
  if (args.result) return { result: args.result };
  if (args.variable) return { result: text(Deno.env.get(args.variable)) };
  if (args.env) return { result: text(JSON.stringify({ ...Deno.env.toObject(), cwd: Deno.cwd() })) };
  if (args.read) return { result: text(await Deno.readTextFile(args.read)) };
  return { result: text(args.repeat ? args.repeat.repeat(args.times) : `${name} found ${JSON.stringify(args)}`) };
}

/** The reply to one JSON-RPC message, if it needs one. */
export async function answer({ id, method, params }, options = {}) {
  const { laterTools = [], instructions, pageSize = Infinity, loopCursor } = options;
  const tools = [...options.tools ?? TOOLS, ...isUnlocked ? laterTools : []];
  if (id === undefined) return undefined;
  const reply = (fields) => ({ jsonrpc: "2.0", id, ...fields });
  if (method === "tools/call") return reply(await call(params));
  if (method === "initialize") {
    const serverInfo = { name: "tools", version: "1" };
    return reply({
      result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo, instructions },
    });
  }
  const start = Number(params?.cursor ?? 0);
  const end = start + pageSize;
  const page = tools.slice(start, end).map((one) => one.name ? one : tool(one));
  return reply({ result: { tools: page, nextCursor: end < tools.length ? String(end) : loopCursor } });
}

if (import.meta.main) {
  const options = JSON.parse(Deno.args[0] ?? "{}");
  if (options.pidFile) Deno.writeTextFileSync(options.pidFile, `${Deno.pid}\n`, { append: true });
  let rest = "";
  for await (const chunk of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop();
    for (const line of lines) {
      answer(JSON.parse(line), options).then((reply) => reply && console.log(JSON.stringify(reply)));
    }
  }
  if (options.stubborn) setTimeout(() => {}, 60_000);
}
