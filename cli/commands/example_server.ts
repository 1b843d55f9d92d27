import type { CliCommand } from "../command.ts";
import { EXIT } from "../exit.ts";

export const command: CliCommand = {
  define: (command) => command.description("serve the example articles over MCP on stdio, for trying a sweep"),

  async run() {
    const { SUITE_FILES } = await import("../../examples/suite_files.ts");
    const { serveArticles } = await import("../../harness/servers/example_server.ts");
    await serveArticles(JSON.parse(SUITE_FILES["rag/corpus.json"]));
    return EXIT.pass;
  },
};
