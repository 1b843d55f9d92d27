/** A marker's width, and a little air, in pixels. */
export const MARKER = 23;

interface Position {
  x: number;
  y: number;
}

/** How far each marker steps aside from its point so that it hides no earlier one, staying inside if it can. */
export function sideSteps(points: readonly Position[], width: number): number[] {
  const placed: Position[] = [];
  const steps = points.flatMap((_, index) => [(index + 1) * MARKER, -(index + 1) * MARKER]);
  return points.map(({ x, y }) => {
    const isFree = (step: number): boolean =>
      placed.every((other) => Math.hypot(other.x - (x + step), other.y - y) >= MARKER - 1);
    const free = [0, ...steps].filter(isFree);
    const step = free.find((one) => x + one >= 0 && x + one <= width) ?? free[0] ?? 0;
    placed.push({ x: x + step, y });
    return step;
  });
}
