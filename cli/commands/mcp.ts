import { type Command, Option } from "commander";

const ENVIRONMENT = `
Environment:
  EVALSMITH_ROOT                the only folder that tools may read (default: the start directory)
  EVALSMITH_TRANSPORT           stdio (default) or http
  EVALSMITH_CALL_TIMEOUT        seconds that one tool call may run (default: 300)
  EVALSMITH_HTTP_HOST           the address to bind (default: 127.0.0.1)
  EVALSMITH_HTTP_PORT           the port (default: 3333)
  EVALSMITH_HTTP_TOKEN          the bearer token that /mcp asks for; required off loopback
  EVALSMITH_HTTP_ALLOWED_HOSTS  the permitted Host and Origin names, separated by commas
  LOG_LEVEL                     of the log on stderr (default: info)`;

export function mcp(command: Command): void {
  command.option("--http", "serve stateless Streamable HTTP at /mcp instead of stdio")
    .option("--live", "let run_suite call targets and the judge, on stdio only")
    .addOption(new Option("--worker <root>").hideHelp())
    .addHelpText("after", ENVIRONMENT);
  command.action(
    async ({ http = false, live = false, worker }: { http?: boolean; live?: boolean; worker?: string }) => {
      if (worker) await (await import("../../mcp/workers/main.ts")).answerCalls(worker, live);
      else await (await import("../../mcp/serve.ts")).serve(http, live);
    },
  );
}
