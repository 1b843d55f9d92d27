/** The powers of ten that a double holds exactly. */
const POWERS = Float64Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));
/** A decimal point, as it looks once "0" is subtracted. */
const POINT = 0x2e - 0x30;
const LETTER_E = 0x65;

export const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

/**
 * Reads the number at `start` into `into[index]`, as the very double that `Number` gives, and returns where it ends.
 * Returns -1 for anything but the usual spellings. Writing to an array spares V8 from boxing millions of results.
 */
export function scanDecimal(bytes: Uint8Array, start: number, into: Float64Array, index: number): number {
  let at = start, digits = 0, digit: number, decimals = 0;
  for (; (digit = bytes[at] - 0x30) >>> 0 < 10; at++) digits = Math.imul(digits, 10) + digit | 0;
  if (at === start) return scanLongDecimal(bytes, start, into, index);
  if (digit === POINT) {
    for (at++; (digit = bytes[at] - 0x30) >>> 0 < 10; at++, decimals++) digits = Math.imul(digits, 10) + digit | 0;
  }
  if (at - start > (decimals > 0 ? 10 : 9) || (bytes[at] | 0x20) === LETTER_E) {
    return scanLongDecimal(bytes, start, into, index);
  }
  // Both operands are exact, so the one division rounds correctly.
  into[index] = decimals === 0 ? digits : digits / POWERS[decimals];
  return at;
}

/** Signs, exponents and the 17 digits that Python prints, still without making a string. */
function scanLongDecimal(bytes: Uint8Array, start: number, into: Float64Array, index: number): number {
  const isNegative = bytes[start] === 0x2d;
  let at = isNegative ? start + 1 : start;
  let head = 0, tail = 0, tailDigits = 0, digitCount = 0, beforePoint = -1;
  for (;; at++) {
    const digit = bytes[at] - 0x30;
    if (digit >>> 0 < 10) {
      digitCount++;
      // Fifteen digits always fit a double exactly.
      if (head < 1e14) head = head * 10 + digit;
      else (tail = tail * 10 + digit), tailDigits++;
    } else if (digit === POINT && beforePoint < 0) beforePoint = digitCount;
    else break;
  }
  let exponent = beforePoint < 0 ? 0 : beforePoint - digitCount;
  if ((bytes[at] | 0x20) === LETTER_E) {
    const sign = bytes[++at] === 0x2d ? -1 : 1;
    if (sign < 0 || bytes[at] === 0x2b) at++;
    const first = at;
    let size = 0;
    for (let digit; (digit = bytes[at] - 0x30) >>> 0 < 10; at++) size = size * 10 + digit;
    if (at === first) return -1;
    exponent += sign * size;
  }
  if (digitCount === 0 || exponent > 0 || exponent <= -POWERS.length || tailDigits > 5) return -1;
  const value = tailDigits === 0 ? head / POWERS[-exponent] : quotient(head, tail, tailDigits, POWERS[-exponent]);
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
