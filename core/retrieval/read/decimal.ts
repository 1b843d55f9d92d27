/** The powers of ten that a double holds exactly. */
const POWERS = Float64Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));
/** This many digits always fit a double exactly. */
const EXACT_DIGITS = 15;
const decoder = new TextDecoder();

export const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

/**
 * Reads a finite decimal number into `into[index]`, as the very double that `Number` gives, or returns false.
 * Writing to an array spares V8 from boxing millions of results.
 */
export function readDecimal(bytes: Uint8Array, start: number, end: number, into: Float64Array, index: number): boolean {
  if (end - start > EXACT_DIGITS) return readLongDecimal(bytes, start, end, into, index);
  let digits = 0, point = -1;
  for (let at = start; at < end; at++) {
    const digit = bytes[at] - 0x30;
    if (digit >>> 0 < 10) digits = digits * 10 + digit;
    else if (digit === -2 && point < 0 && at > start) point = at;
    else return readLongDecimal(bytes, start, end, into, index);
  }
  // Both operands are exact, so the one division rounds correctly.
  into[index] = point < 0 ? digits : digits / POWERS[end - point - 1];
  return end > start;
}

/** Signs, exponents and the 17 digits that Python prints, still without making a string. */
function readLongDecimal(bytes: Uint8Array, start: number, end: number, into: Float64Array, index: number): boolean {
  const isNegative = bytes[start] === 0x2d;
  let at = isNegative ? start + 1 : start;
  let head = 0, tail = 0, tailDigits = 0, digitCount = 0, beforePoint = -1;
  for (; at < end; at++) {
    const digit = bytes[at] - 0x30;
    if (digit >>> 0 < 10) {
      digitCount++;
      if (head < 1e14) head = head * 10 + digit;
      else (tail = tail * 10 + digit), tailDigits++;
    } else if (digit === -2 && beforePoint < 0) beforePoint = digitCount;
    else break;
  }
  let exponent = beforePoint < 0 ? 0 : beforePoint - digitCount;
  if (at + 4 === end && (bytes[at] | 0x20) === 0x65 && (bytes[at + 1] === 0x2b || bytes[at + 1] === 0x2d)) {
    const tens = bytes[at + 2] - 0x30, units = bytes[at + 3] - 0x30;
    if (tens >>> 0 < 10 && units >>> 0 < 10) (exponent += (0x2c - bytes[at + 1]) * (10 * tens + units)), at = end;
  }
  if (at === end && digitCount > 0 && exponent <= 0 && exponent > -POWERS.length && tailDigits <= 5) {
    const value = tailDigits === 0 ? head / POWERS[-exponent] : quotient(head, tail, tailDigits, POWERS[-exponent]);
    into[index] = isNegative ? -value : value;
    if (!Number.isNaN(value)) return true;
  }
  const text = decoder.decode(bytes.subarray(start, end));
  into[index] = Number(text);
  return DECIMAL.test(text) && Number.isFinite(into[index]);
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
