/** Holm's step-down adjustment of p-values for testing them all at once, in the order given. */
export function holm(pValues: readonly number[]): number[] {
  const adjusted = new Array<number>(pValues.length);
  let floor = 0;
  [...pValues.keys()].sort((a, b) => pValues[a] - pValues[b]).forEach((index, position) => {
    floor = Math.max(floor, Math.min(1, pValues[index] * (pValues.length - position)));
    adjusted[index] = floor;
  });
  return adjusted;
}
