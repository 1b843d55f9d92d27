import * as fc from "fast-check";
import assert from "node:assert/strict";
import { parseMessage } from "../../mcp/transports/message.ts";
import { SEEDED } from "../support/assert.ts";

const PADDING = "x".repeat(70_000);
const tricky = fc.oneof(fc.jsonValue(), fc.constantFrom("arguments", '"arguments": {', "\\", "}]", { arguments: {} }));
const object = fc.dictionary(fc.constantFrom("arguments", "json", "a"), tricky);

Deno.test("a large message means what it would if it were parsed whole", async () => {
  const methods = fc.constantFrom("tools/call", "prompts/get");
  await fc.assert(
    fc.property(methods, object, object, fc.option(object), fc.nat(1), (method, args, _meta, extra, indent) => {
      const params = { _meta, name: "arguments", arguments: { ...args, PADDING } };
      const text = JSON.stringify({ extra, method, params, id: 1 }, null, indent);
      const { message } = parseMessage(new TextEncoder().encode(text));
      if (method === "tools/call") message.params.arguments = JSON.parse(message.params.arguments.json);
      assert.equal(JSON.stringify(message, null, indent), text);
    }),
    SEEDED,
  );
});

Deno.test("a damaged message gives a message or a reply, and never throws", async () => {
  const call = { id: 1, method: "tools/call", params: { name: "a", arguments: { a: ["é"], PADDING } } };
  const whole = new TextEncoder().encode(JSON.stringify(call));
  await fc.assert(
    fc.property(fc.integer({ min: -5, max: 90 }), fc.nat(255), fc.nat(4), (at, byte, cut) => {
      const parsed = parseMessage(whole.with(at, byte).subarray(0, whole.length - cut));
      assert.ok("message" in parsed || parsed.reply.error);
    }),
    SEEDED,
  );
});

Deno.test("a call's arguments are passed on as they were written, and so is each of a batch", () => {
  const call = (args) => `{"method": "tools/call", "params": {"arguments": ${args}}}`;
  const parsed = (text) => parseMessage(new TextEncoder().encode(text)).message;
  assert.deepEqual(parsed(call('{"a": 1,\n"a": 2}')).params.arguments, { json: '{"a": 1,\n"a": 2}' });
  const batch = parsed(`[${call('{"id": 9007199254740993}')}, ${call("null")}]`);
  assert.deepEqual(batch.map(({ params }) => params.arguments.json), ['{"id":9007199254740993}', "{}"]);
});
