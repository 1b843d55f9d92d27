/** The powers of ten that a double holds exactly. */
const POWERS = Float64Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));
const MINUS = 0x2d, PLUS = 0x2b, POINT = 0x2e, LETTER_E = 0x65;
/** Below this, four more digits still fit a double exactly. */
const HEAD_LIMIT = 9e11;
/** Nine digits and a point: they fit a 32-bit integer. */
export const SHORT_DECIMAL = 10;

/**
 * Reads the number at `start` into `into[index]`, as the very double that `Number` gives, and returns where it ends.
 * Returns -1 for anything but the usual spellings. Writing to an array spares V8 from boxing millions of results.
 */
export function scanDecimal(view: DataView, start: number, into: Float64Array, index: number): number {
  let at = start, digits = 0, digit: number;
  for (; (digit = view.getUint8(at) - 0x30) >>> 0 < 10; at = at + 1 | 0) digits = Math.imul(digits, 10) + digit | 0;
  const point = at;
  if (digit === POINT - 0x30) {
    while ((digit = view.getUint8(at = at + 1 | 0) - 0x30) >>> 0 < 10) digits = Math.imul(digits, 10) + digit | 0;
  }
  if (
    point === start || at - start > (at > point ? SHORT_DECIMAL : SHORT_DECIMAL - 1) ||
    (digit + 0x30 | 0x20) === LETTER_E
  ) {
    return scanLongDecimal(view, start, into, index);
  }
  // Both operands are exact, so the one division rounds correctly.
  into[index] = at === point ? digits : digits / POWERS[at - point - 1];
  return at;
}

/** As `scanDecimal`, and quicker for signs, exponents and the 17 digits that Python prints. */
export function scanLongDecimal(view: DataView, start: number, into: Float64Array, index: number): number {
  const isNegative = view.getUint8(start) === MINUS;
  let at = isNegative ? start + 1 : start;
  let head = 0, tail = 0, tailDigits = 0, digitCount = 0, afterPoint = -1, next: number;
  for (;;) {
    // Four bytes at a time: `count` of them are digits, which pair up into `digits`.
    const word = view.getInt32(at, true) ^ 0x30303030, others = (word + 0x76767676 | word) & 0x80808080;
    const count = others === 0 ? 4 : Math.clz32(others & -others) >> 3 ^ 3;
    if (count > 0) {
      const aligned = word << 32 - 8 * count, pairs = Math.imul(aligned, 10) + (aligned >>> 8) & 0x00ff00ff;
      const digits = (pairs & 0xff) * 100 + (pairs >>> 16);
      if (head < HEAD_LIMIT) head = head * POWERS[count] + digits;
      else (tail = tail * POWERS[count] + digits), (tailDigits += count);
      digitCount += count;
      at += count;
      if (count === 4) continue;
    }
    next = word >>> 8 * count & 0xff ^ 0x30;
    if (next !== POINT || afterPoint >= 0) break;
    afterPoint = ++at;
  }
  let decimals = afterPoint < 0 ? 0 : at - afterPoint;
  if ((next | 0x20) === LETTER_E) {
    const sign = view.getUint8(++at);
    if (sign === MINUS || sign === PLUS) at++;
    const first = at;
    let exponent = 0;
    for (let digit; at < first + 3 && (digit = view.getUint8(at) - 0x30) >>> 0 < 10; at++) {
      exponent = exponent * 10 + digit;
    }
    if (at === first) return -1;
    decimals += sign === MINUS ? exponent : -exponent;
  }
  if (digitCount === 0 || decimals < 0 || decimals >= POWERS.length || tailDigits > 12) return -1;
  const value = tailDigits > 0 ? quotient(head, tail, tailDigits, POWERS[decimals]) : head / POWERS[decimals];
  into[index] = isNegative ? -value : value;
  return Number.isNaN(value) ? -1 : at;
}

/** (head x 10^tailDigits + tail) / divisor in double-double arithmetic, or NaN when it is too near a tie to round. */
function quotient(head: number, tail: number, tailDigits: number, divisor: number): number {
  const scaled = head * POWERS[tailDigits];
  const rest = productError(head, POWERS[tailDigits], scaled) + tail;
  const estimate = scaled / divisor;
  const back = estimate * divisor;
  const correction = (scaled - back - productError(estimate, divisor, back) + rest) / divisor;
  const value = estimate + correction * (1 + 1e-12);
  return value === estimate + correction * (1 - 1e-12) ? value : NaN;
}

/** What rounding took from `product`, which is a x b (Dekker's method). */
function productError(a: number, b: number, product: number): number {
  const splitA = a * 134217729, highA = splitA - (splitA - a), lowA = a - highA;
  const splitB = b * 134217729, highB = splitB - (splitB - b), lowB = b - highB;
  return highA * highB - product + highA * lowB + lowA * highB + lowA * lowB;
}
