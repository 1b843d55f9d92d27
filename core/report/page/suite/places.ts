import type { Link } from "../../../base/blocks.ts";
import { sectionsIn } from "../../../results/table.ts";
import type { Result } from "../../../suite/result.ts";
import type { Filters, Place } from "../address.ts";
import { sweepPlaces } from "../sweep/places.ts";

/** How each section's list shows a link's metric and runs. */
const FILTERS: Record<string, ((link: Link) => Filters) | undefined> = {
  retrieval: ({ metric }) => ({ sort: metric, cutoff: metric?.split("@")[1] }),
  compare: ({ variant, against }) => ({ run: variant, against }),
  agent: ({ metric, id }) => ({ status: metric !== undefined && id === undefined ? "fail" : undefined }),
};

/** A section's view has its name in the suite file. A link with no section leads to the one that has its metric. */
export function suitePlaces(result: Result): (link: Link) => Place | undefined {
  const sections = sectionsIn(result).map(({ section }) => section);
  return (link) => {
    if (link.section === "live") return { view: "targets" };
    const { id, trial, metric, tag } = link;
    if (link.section === "cases") return sweepPlaces({ ...result.cases!, profiles: [result.cases!], gates: [] })(link);
    const section = sections.find((one) =>
      link.section === undefined ? metric !== undefined && one.gateMetric(metric) : one.resultKey === link.section
    );
    if (!section) return undefined;
    const item = id === undefined ? [] : trial === undefined ? [id] : [id, String(trial)];
    return { view: section.key, item, filters: { ...FILTERS[section.key]?.(link), tag } };
  };
}
