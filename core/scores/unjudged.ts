interface Side {
  name: string;
  judgedShare?: number;
}

/** Below this, a difference in judged share is a hit or two. */
const NOTICEABLE = 0.01;

/**
 * Says so when the run that is `gap` behind has enough more unjudged hits to explain it. One more relevant hit in
 * ten moves a query's score by up to about 0.2, so a difference in share can explain twice its size.
 */
export function unjudgedCaveat(ahead: Side, behind: Side, gap: number): string | undefined {
  if (ahead.judgedShare === undefined || behind.judgedShare === undefined) return undefined;
  const difference = ahead.judgedShare - behind.judgedShare;
  if (gap <= 0 || difference < NOTICEABLE || 2 * difference < gap) return undefined;
  return `Unjudged results could explain the gap: ${shareText(behind.judgedShare)} of the top 10 of ${behind.name} ` +
    `is judged, against ${shareText(ahead.judgedShare)} for ${ahead.name}. Judge the rest with "evalsmith pool", ` +
    "or check with --judged-only.";
}

export function shareText(share: number): string {
  return `${Math.round(100 * share)}%`;
}
