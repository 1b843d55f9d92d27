import { digestOf } from "../../core/stats/digest.ts";
const SHORTEST = 100;
const LONGEST = 1200;

export interface Passage {
  /** Its document's id. */
  source: string;
  text: string;
}

/** A document's paragraphs, joined into passages of up to `LONGEST` characters. */
export function passagesOf(source: string, text: string): Passage[] {
  const parts = text.split(/\n\s*\n/).flatMap((paragraph) => paragraph.match(PART) ?? []);
  const texts: string[] = [];
  for (const part of parts) {
    if (texts.length > 0 && texts.at(-1)!.length + part.length < LONGEST) texts[texts.length - 1] += `\n\n${part}`;
    else texts.push(part);
  }
  return texts.filter((text) => text.length >= SHORTEST).map((text) => ({ source, text }));
}

/** Ends at white space where there is any. */
const PART = new RegExp(`\\S.{0,${LONGEST - 1}}(?=\\s|$)|\\S{1,${LONGEST}}`, "gsu");

/** In the seed's order, with one passage of every document before a second of any. */
export function spread(documents: readonly Passage[][], seed: number): Passage[] {
  const byLot = (a: { lot: string }, b: { lot: string }): number => Number(a.lot > b.lot) - Number(a.lot < b.lot);
  return documents.flatMap((passages) =>
    passages.map((passage) => ({ passage, lot: digestOf([seed, passage.source, passage.text]) })).sort(byLot)
      .map(({ passage }, round) => ({ passage, round, lot: digestOf([seed, passage.source]) }))
  ).sort((a, b) => a.round - b.round || byLot(a, b)).map(({ passage }) => passage);
}
