import assert from "node:assert/strict";
import { assertRefused, folder } from "../support/cli.ts";
import { scriptedEndpoint } from "../support/endpoint.ts";
import { sweepFolder } from "../support/sweep.ts";
import { answer } from "../support/tool_server.ts";

/** One server for all three clients: models, prices and MCP. */
async function everything({ path, body }) {
  if (path.endsWith("/models")) return { data: [{ id: "a", supported_parameters: ["tools"] }] };
  if (!path.endsWith("/mcp")) return "Hi.";
  return body ? await answer(body) ?? new Response(null, { status: 202 }) : new Response(null, { status: 405 });
}

async function useAll(url, env) {
  await using place = sweepFolder({ provider: { base_url: url }, mcp: { http: { url: `${url}/mcp` } }, judge: null });
  return [await place.run(["sweep"], { env }), await place.run(["pricing", "--url", `${url}/models`], { env })];
}

function assertWorked(outcomes) {
  for (const { code, stderr } of outcomes) assert.equal(code, 0, stderr);
}

Deno.test("requests go through the proxy, except those to this machine", async () => {
  await using proxy = scriptedEndpoint(everything);
  await using local = scriptedEndpoint(everything);
  const { origin } = new URL(proxy.url);
  const env = { HTTP_PROXY: origin, http_proxy: origin, NO_PROXY: "other.invalid", no_proxy: "other.invalid" };
  assertWorked(await useAll(local.url, env));
  assertWorked(await useAll(local.url.replace("127.0.0.1", "localhost"), env));
  assert.equal(proxy.requests.length, 0);
  assertWorked(await useAll("http://models.invalid/v1", env));
  assert.deepEqual(
    new Set(proxy.requests.map(({ path }) => path)),
    new Set(["/v1/mcp", "/v1/chat/completions", "/v1/models"]),
  );
});

Deno.test("a stale SSL_CERT_FILE does not stop plain HTTP", async () => {
  await using server = scriptedEndpoint(everything);
  assertWorked(await useAll(server.url, { SSL_CERT_FILE: "/no/such/file.pem", DENO_TLS_CA_STORE: "" }));
});

// On Linux, SSL_CERT_FILE names the system's store.
Deno.test(
  "a certificate is trusted when the system trusts it, and only then",
  { ignore: Deno.build.os !== "linux" },
  async () => {
    using dir = folder();
    const args = [
      ..."req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -days 2".split(
        " ",
      ),
      ..."-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE".split(" "),
    ];
    assert.ok((await new Deno.Command("openssl", { args, cwd: dir.path }).output()).success);
    await using server = scriptedEndpoint(everything, { cert: dir.read("cert.pem"), key: dir.read("key.pem") });
    assertWorked(await useAll(server.url, { SSL_CERT_FILE: dir.file("cert.pem"), DENO_TLS_CA_STORE: "" }));
    for (const outcome of await useAll(server.url, {})) assertRefused(outcome, /certificate/);
    const stale = { SSL_CERT_FILE: dir.file("gone.pem") };
    for (const outcome of await useAll(server.url, stale)) assertRefused(outcome, /SSL_CERT_FILE names .*gone.pem/);
  },
);
