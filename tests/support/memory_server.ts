// The real server-memory, as a pull request might change it. Usage: memory_server.ts [OLD_TEXT NEW_TEXT].
import { stdout } from "node:process";

const [from, to] = Deno.args;
const write = stdout.write.bind(stdout);
if (from) stdout.write = (message, ...rest) => write(message.replace(from, to), ...rest);

await import("@modelcontextprotocol/server-memory/dist/index.js");
