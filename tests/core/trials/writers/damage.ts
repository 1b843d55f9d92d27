/** What a logger, a converter or a hand edit may make of a value. `undefined` drops it. */
const CHANGES = {
  dropped: () => undefined,
  null: () => null,
  number: () => 7,
  text: () => "other",
  empty: () => "",
  true: () => true,
  list: () => [],
  object: () => ({}),
  "JSON text": (value) => JSON.stringify(value),
  "in a list": (value) => [value],
  "upper case": (value) => typeof value === "string" && value.length < 20 ? value.toUpperCase() : value,
};

/** Every copy of a JSON value with one change in it. */
export function* damagedCopies(value, path = []) {
  if (typeof value !== "object" || value === null) return;
  for (const [key, inner] of Object.entries(value)) {
    const withInner = (changed) => {
      if (!Array.isArray(value)) return { ...value, [key]: changed };
      return changed === undefined ? value.toSpliced(Number(key), 1) : value.with(Number(key), changed);
    };
    for (const [change, changed] of Object.entries(CHANGES)) {
      if (changed(inner) !== inner) yield { path: [...path, key], change, value: withInner(changed(inner)) };
    }
    for (const copy of damagedCopies(inner, [...path, key])) yield { ...copy, value: withInner(copy.value) };
  }
}
