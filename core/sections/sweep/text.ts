/** An amount of money, with enough digits to tell fractions of a cent apart. */
export function dollars(amount: number | null): string {
  if (amount === null) return "unknown";
  return `$${amount.toFixed(amount === 0 || amount >= 1 ? 2 : Math.min(10, 2 - Math.floor(Math.log10(amount))))}`;
}
