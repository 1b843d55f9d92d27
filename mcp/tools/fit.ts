import { Buffer } from "node:buffer";
import { InputError } from "../../core/base/error.ts";
import { cut, type Room } from "../../core/results/cut.ts";
import type { Result } from "../../core/suite/result.ts";
import { MCP_LIMITS } from "../limits.ts";

const MOST_ITEMS = 200;

/** From roomy to bare. Long texts give way before lists do. */
const ROOMS: readonly Room[] = [
  { items: MOST_ITEMS, characters: Infinity },
  { items: MOST_ITEMS, characters: 2000 },
  ...[140, 100, 70, 50, 35, 25, 20].map((items) => ({ items, characters: 500 })),
  ...[20, 15, 10, 7, 5, 3, 2, 1, 0].map((items) => ({ items, characters: 200 })),
];

/** What `present` makes of the fullest cut of a result that clients will take. */
export function fitted(result: Result, present: (shown: Result) => object | Promise<object>): Promise<object> {
  // The whole lists are ranked only this once.
  const most = cut(result, ROOMS[0]);
  return fittedTo((room) => present(room === ROOMS[0] ? most : cut(most, room)));
}

/** What `present` makes with the most room that clients will take. */
export async function fittedTo(present: (room: Room) => object | Promise<object>): Promise<object> {
  for (const room of ROOMS) {
    const output = await present(room);
    if (Buffer.byteLength(JSON.stringify(output)) <= MCP_LIMITS.resultBytes) return output;
  }
  throw new InputError(
    `the result is above the limit of ${MCP_LIMITS.resultBytes} bytes even without its lists. ` +
      "Ask for fewer metrics, cutoffs or configs, or use the command line.",
  );
}
