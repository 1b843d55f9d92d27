import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { collectRows } from "../../../results/runs/row_index.ts";
import { type History, historyOf } from "../../history/history.ts";
import { type Point, pointOfResult, pointOfRuns } from "../../history/point.ts";
import { areRuns } from "../../stored_kind.ts";
import { Disclosure, Note } from "../parts/basics.tsx";
import { textOf } from "../viewer/files.ts";
import { type Bundle, nameOf, problemOf } from "../viewer/reports.ts";
import { Tracks } from "./history_page.tsx";

/** The history of the viewer's reports, which come newest first. They are read only once it is opened. */
export function DroppedHistory({ bundles }: { bundles: Bundle[] }): VNode {
  return <Disclosure summary="History of these reports">{() => <Read bundles={bundles} />}</Disclosure>;
}

function Read({ bundles }: { bundles: Bundle[] }): VNode {
  const [shown, setShown] = useState<History | string>("Reading…");
  useEffect(() => void read(bundles).then(setShown), [bundles]);
  return typeof shown === "string" ? <Note>{shown}</Note> : <Tracks history={shown} />;
}

/** Or else the problem. */
async function read(bundles: readonly Bundle[]): Promise<History | string> {
  const points: Point[] = [];
  for (const bundle of bundles.toReversed()) {
    const name = nameOf(bundle);
    try {
      const files = await Promise.all(bundle.map(async ({ name, file }) => ({ name, text: await textOf(file) })));
      points.push(
        areRuns(files) ? pointOfRuns(name, collectRows(files)) : pointOfResult(name, files[0].text),
      );
    } catch (error) {
      return problemOf(error, name);
    }
  }
  return historyOf(points);
}
