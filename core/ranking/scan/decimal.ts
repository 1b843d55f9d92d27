/** The highest power of ten that a double holds exactly. Two doubles hold its square. */
const EXACT_POWER = 22;
const POWERS = Float64Array.from({ length: 2 * EXACT_POWER + 1 }, (_, exponent) => Number(`1e${exponent}`));
/** Each power's rounding error. */
const POWER_ERRORS = POWERS.map((power, exponent) => Number(10n ** BigInt(exponent) - BigInt(power)));
const MINUS = 0x2d;
const PLUS = 0x2b;
const POINT = 0x2e;
const ZERO = 0x30;
const LETTER_E = 0x65;
const LOWER_CASE = 0x20;
/** This many digits are exact in a double. */
const EXACT_DIGITS = 15;
/** This many fit a 32-bit integer. */
const SHORT_DIGITS = 9;
/** `SHORT_DIGITS` and a decimal point. */
export const SHORT_DECIMAL = 10;

/**
 * Reads the number at `start` into `into[index]`, as the very double that `Number` gives, and returns where it ends.
 * Returns -1 for anything but the usual spellings. Writing to an array spares V8 from boxing millions of results.
 */
export function scanDecimal(view: DataView, start: number, into: Float64Array, index: number): number {
  let at = start;
  let digits = 0;
  let digit: number;
  for (; (digit = view.getUint8(at) - ZERO) >>> 0 < 10; at++) digits = Math.imul(digits, 10) + digit | 0;
  const point = at;
  if (digit === POINT - ZERO) {
    while ((digit = view.getUint8(++at) - ZERO) >>> 0 < 10) digits = Math.imul(digits, 10) + digit | 0;
  }
  const isShort = at - start <= (at > point ? SHORT_DECIMAL : SHORT_DIGITS);
  if (point === start || !isShort || (digit + ZERO | LOWER_CASE) === LETTER_E) {
    return scanLongDecimal(view, start, into, index);
  }
  // Both operands are exact, so the one division rounds correctly.
  into[index] = at === point ? digits : digits / POWERS[at - point - 1];
  return at;
}

/** As `scanDecimal`, and quicker for signs, exponents and the 17 digits that Python prints. */
export function scanLongDecimal(view: DataView, start: number, into: Float64Array, index: number): number {
  const isNegative = view.getUint8(start) === MINUS;
  const first = isNegative ? start + 1 : start;
  // The first nine significant digits, and the rest.
  let head = 0;
  let tail = 0;
  let tailDigits = 0;
  let point = -1;
  let at = first;
  for (;; at++) {
    const digit = view.getUint8(at) - ZERO;
    if (digit >>> 0 >= 10) {
      if (digit !== POINT - ZERO || point >= 0) break;
      point = at;
    } else if (head < 1e8) head = Math.imul(head, 10) + digit | 0;
    else {
      tail = tail * 10 + digit;
      tailDigits++;
    }
  }
  if (at - first === (point < 0 ? 0 : 1)) return -1;
  let decimals = point < 0 ? 0 : at - point - 1;
  if ((view.getUint8(at) | LOWER_CASE) === LETTER_E) {
    const sign = view.getUint8(++at);
    if (sign === MINUS || sign === PLUS) at++;
    const exponentStart = at;
    let exponent = 0;
    for (let digit; at < exponentStart + 3 && (digit = view.getUint8(at) - ZERO) >>> 0 < 10; at++) {
      exponent = exponent * 10 + digit;
    }
    if (at === exponentStart) return -1;
    decimals += sign === MINUS ? exponent : -exponent;
  }
  if (decimals < 0 || decimals >= POWERS.length || tailDigits > EXACT_DIGITS) return -1;
  const value = SHORT_DIGITS + tailDigits <= EXACT_DIGITS && decimals <= EXACT_POWER
    ? (head * POWERS[tailDigits] + tail) / POWERS[decimals]
    : quotient(head, tail, tailDigits, decimals);
  into[index] = isNegative ? -value : value;
  return Number.isNaN(value) ? -1 : at;
}

/** (head x 10^tailDigits + tail) / 10^decimals in double-double arithmetic, or NaN when it is too near a tie to round. */
function quotient(head: number, tail: number, tailDigits: number, decimals: number): number {
  const divisor = POWERS[decimals];
  const scaled = head * POWERS[tailDigits];
  const rest = productError(head, POWERS[tailDigits], scaled) + tail;
  const estimate = scaled / divisor;
  const back = estimate * divisor;
  const remainder = scaled - back - productError(estimate, divisor, back) - estimate * POWER_ERRORS[decimals];
  const correction = (remainder + rest) / divisor;
  const value = estimate + correction * (1 + 1e-12);
  return value === estimate + correction * (1 - 1e-12) ? value : NaN;
}

/** The rounding error of `product`, which is a x b (Dekker's method). */
function productError(a: number, b: number, product: number): number {
  const splitA = a * 134217729;
  const highA = splitA - (splitA - a);
  const lowA = a - highA;
  const splitB = b * 134217729;
  const highB = splitB - (splitB - b);
  const lowB = b - highB;
  return highA * highB - product + highA * lowB + lowA * highB + lowA * lowB;
}
