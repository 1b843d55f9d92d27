// When two requests are the same one. Recordings hold these hashes, so what goes into one must never change.
import { hash } from "node:crypto";
import { quote } from "../../../core/base/error.ts";
import { mapTexts } from "../../../core/base/values.ts";
import type { Caller, Provider } from "../../../core/llm/settings.ts";
import type { ChatRequest, Turn } from "../../../core/llm/types.ts";
import { remembered } from "../../../core/matching/remembered.ts";
import { digestOf } from "../../../core/stats/digest.ts";
import { SECRET_NAME, variablesIn } from "../../providers/environment.ts";
import { isLocal, publicUrl } from "../../providers/network.ts";
import { masked, type Route } from "./recorded_reply.ts";

const PIECE = /.{1,80}/gu;
const PIECE_HASH_LENGTH = 3;
const pieceHashes = remembered<string>();

/** From the settings as written, so that a replay needs no variable. `model` goes into each key. */
export function identityOf(
  { id, provider, params }: Caller,
  providers: Record<string, Provider> = {},
): Route & { model: unknown } {
  if (!providers[provider]) return { model: { id, provider, params } };
  const { base_url, api, extra_headers = {}, query = {} } = providers[provider];
  const url = publicUrl(base_url);
  // A server on this machine is the same one on whichever port it starts.
  const address = isLocal(url) ? url.replace(/^\w+:\/\/[^/]+/, "local") : url;
  // A key that was typed in counts by its name alone.
  const sent = [extra_headers, { ...Object.fromEntries(new URL(base_url).searchParams), ...query }].map((fields) =>
    Object.fromEntries(
      Object.entries(fields).map(([name, value]) => [name, SECRET_NAME.test(name) ? variablesIn(value) : value]),
    )
  );
  return { model: { id, provider, params, address, api }, sentWith: digestOf(sent), sentTo: digestOf(url) };
}

/** The request with its tools in order of name, and without the text that `mask` matches. */
export function steadied(request: ChatRequest, mask: readonly string[], taskDir?: string): ChatRequest {
  const blank = (text: string): string => {
    const placeless = taskDir ? JSON.parse(masked(JSON.stringify(text), taskDir)) : text;
    return mask.reduce((rest, one) => rest.replace(new RegExp(one, "g"), ""), placeless);
  };
  return {
    ...request,
    turns: request.turns.map((turn) => turn.role === "assistant" ? turn : { ...turn, text: blank(turn.text) }),
    tools: mapTexts(request.tools?.toSorted((a, b) => a.name < b.name ? -1 : 1), blank),
  };
}

export function keyOf(model: unknown, request: ChatRequest, sample: number, taskDir?: string): string {
  const { turns, tools = [], noMoreCalls = false, temperature, jsonSchema } = request;
  const offered = tools.map(({ name, description, parameters }) => [name, description, parameters]);
  const json = JSON.stringify([model, sample, turns.map(contentOf), offered, noMoreCalls, temperature, jsonSchema]);
  return hash("sha256", masked(json, taskDir), "hex").slice(0, 32);
}

function contentOf(turn: Turn): unknown[] {
  if (turn.role === "assistant") return [turn.role, turn.reply.received.items];
  return turn.role === "tool" ? [turn.role, turn.text, turn.callId] : [turn.role, turn.text];
}

interface Piece {
  name: string;
  hash: string;
}

/** A request in small parts, from those that many requests share to its own. */
export function piecesOf(model: unknown, request: ChatRequest, sample: number): Piece[] {
  const { turns, tools = [], noMoreCalls, temperature, jsonSchema } = request;
  const piece = (name: string, content: unknown): Piece => {
    const json = JSON.stringify(content);
    return { name, hash: pieceHashes(json, () => hash("sha256", json, "base64url").slice(0, PIECE_HASH_LENGTH)) };
  };
  return [
    piece("the model or its settings", [model, temperature, jsonSchema]),
    piece("the list of tools", tools.map(({ name }) => name)),
    ...tools.map(({ name, description, parameters }) => piece(`the tool ${name}`, [description, parameters])),
    ...turns.filter((turn) => turn.role !== "assistant").flatMap(({ role, text }) =>
      (text.match(PIECE) ?? []).map((part) =>
        piece(`the ${role} text ${quote(part)}. If that changes on every run, add a regex to run.mask`, part)
      )
    ),
    piece("its end", [noMoreCalls]),
    piece("the sample's number", sample),
  ];
}

/** Says where a request parts from the recorded line that it follows for longest. */
export function firstChange(pieces: readonly Piece[], lines: Iterable<string>): string {
  let longest = -1;
  for (const json of lines) {
    const hashes = /"pieces":\s*"([\w-]+)"/.exec(json)?.[1];
    if (!hashes) continue;
    longest = Math.max(longest, pieces.findIndex(({ hash }, at) => !hashes.startsWith(hash, at * PIECE_HASH_LENGTH)));
  }
  return longest < 0 ? "The request is new or has changed" : `The request first differs in ${pieces[longest].name}`;
}
