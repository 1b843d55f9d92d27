import assert from "node:assert/strict";
import { createGuard, isLoopback } from "../../mcp/transports/guard.ts";

Deno.test("only loopback addresses count as loopback", () => {
  for (const host of ["127.0.0.1", "127.8.0.3", "localhost", "::1"]) assert.ok(isLoopback(host), host);
  for (const host of ["0.0.0.0", "::", "192.0.2.1", "127.0.0.1.foreign.test", "localhost.test", "127.0.0.999"]) {
    assert.ok(!isLoopback(host), host);
  }
});

Deno.test("off loopback, Host is checked against a list only, and Origin always", () => {
  const status = (allowedHosts, headers) =>
    createGuard("0.0.0.0", allowedHosts, "t")({
      method: "POST",
      headers: new Headers({ authorization: "Bearer t", ...headers }),
    })?.status;
  assert.equal(status([], { host: "any.test" }), undefined);
  assert.equal(status([], { host: "any.test", origin: "http://any.test" }), 403);
  assert.equal(status(["own.test"], { host: "own.test:3333", origin: "https://own.test" }), undefined);
  assert.equal(status(["own.test"], { host: "any.test" }), 403);
  assert.equal(status(["own.test"], { host: "localhost" }), 403);
});
