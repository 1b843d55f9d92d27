import { Ajv } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import assert from "node:assert/strict";
import config from "../../examples/mcp-client-config.json" with { type: "json" };
import { listTools } from "../../mcp/tools/table.ts";

/** Keywords that mean the same in draft 7 and 2020-12, and that no client is known to refuse. */
const PORTABLE = new Set(
  ("type description default enum const anyOf properties required additionalProperties items " +
    "minimum maximum minItems maxItems minLength maxLength").split(" "),
);

function* nodesOf(node) {
  if (typeof node !== "object") return;
  yield node;
  const { properties = {}, anyOf = [], items, additionalProperties } = node;
  for (const child of [...Object.values(properties), ...anyOf, items, additionalProperties]) yield* nodesOf(child);
}

Deno.test("tools/list stays within what clients accept", () => {
  const [server] = Object.keys(config.mcpServers);
  for (const { name, inputSchema, outputSchema } of listTools()) {
    assert.ok(`mcp__${server}__${name}`.length <= 60, name);
    assert.ok(new TextEncoder().encode(JSON.stringify(inputSchema)).length <= 5000, name);
    assert.equal(inputSchema.additionalProperties, false, name);
    for (const [key, property] of Object.entries(inputSchema.properties)) assert.ok(property.description, key);
    for (const schema of [inputSchema, outputSchema]) {
      assert.deepEqual([schema.type, schema.anyOf], ["object", undefined], name);
      for (const node of nodesOf(schema)) {
        assert.deepEqual(Object.keys(node).filter((key) => !PORTABLE.has(key)), [], name);
        assert.ok(!Array.isArray(node.type) && !Array.isArray(node.items), name);
        assert.ok(node.type ?? node.anyOf, name);
        if (node.type === "array") assert.ok(node.items, name);
      }
      for (const Draft of [Ajv, Ajv2020]) assert.ok(new Draft().validateSchema(schema), name);
    }
  }
});

Deno.test("only the tools that may call the judge are open-world", () => {
  const hints = (isOpen) => ({
    readOnlyHint: true,
    destructiveHint: false,
    idempotentHint: !isOpen,
    openWorldHint: isOpen,
  });
  assert.deepEqual(Object.fromEntries(listTools().map(({ name, annotations }) => [name, annotations])), {
    evaluate_retrieval: hints(false),
    compare_configs: hints(false),
    check_tool_calls: hints(false),
    detect_prompt_regression: hints(true),
    generate_report: hints(false),
    run_suite: hints(true),
  });
});
