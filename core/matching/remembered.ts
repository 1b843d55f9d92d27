/** Enough for any one suite to repeat itself freely, and little enough for a server that runs for weeks. */
const KEPT = 5000;

/** A cache that makes each key's value once. */
export function remembered<Value, Key = string>(): (key: Key, make: () => Value) => Value {
  const values = new Map<Key, Value>();
  return (key, make) => {
    let value = values.get(key);
    if (value === undefined) {
      if (values.size === KEPT) values.clear();
      values.set(key, value = make());
    }
    return value;
  };
}
