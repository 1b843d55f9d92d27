// Runs before any schema is built or file is read.

import * as z from "zod";

// The page's policy forbids compiling code.
z.config({ jitless: true });

// The readers use these methods of Map and WeakMap, which browsers from before 2026 lack.

function getOrInsertComputed<Key, Value>(this: Map<Key, Value>, key: Key, make: (key: Key) => Value): Value {
  if (!this.has(key)) this.set(key, make(key));
  return this.get(key)!;
}

function getOrInsert<Key, Value>(this: Map<Key, Value>, key: Key, value: Value): Value {
  return this.getOrInsertComputed(key, () => value);
}

for (const { prototype } of [Map, WeakMap]) {
  if (!Object.hasOwn(prototype, "getOrInsert")) Object.assign(prototype, { getOrInsert, getOrInsertComputed });
}
