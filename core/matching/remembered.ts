/** Large enough for one suite, and bounds the memory of a long-running server. */
const KEPT = 5000;

/** A cache that makes each key's value once. */
export function remembered<Value, Key = string>(): (key: Key, make: () => Value) => Value {
  const values = new Map<Key, Value>();
  return (key, make) => {
    let value = values.get(key);
    if (value === undefined) {
      if (values.size === KEPT) values.clear();
      value = make();
      values.set(key, value);
    }
    return value;
  };
}
