import type { VNode } from "preact";
import { useErrorBoundary, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { clearAddress } from "../history.ts";
import { Page, type PageProps } from "../page.tsx";
import { menu } from "../parts/basics.tsx";
import { filesIn } from "./files.ts";
import { type Bundle, contentOf, historyContent, nameOf, problemOf, sortIntoReports } from "./reports.ts";
const HISTORY = "History of these reports";

interface Opened {
  content: PageProps;
  /** Empty for a history. */
  bundle: Bundle;
  /** All the reports that came with it. */
  bundles: Bundle[];
  /** Counts the reports, so that nothing carries over from the last one. */
  turn: number;
}

// Outside the component, as work that has waited for its turn needs the latest.
let opened: Opened | undefined;
let queue = Promise.resolve();

/** The page with no data of its own: it shows the files that are dropped on it or picked. */
export function Viewer(): VNode {
  const [{ problems, isReading }, setState] = useState({ problems: [] as string[], isReading: false });
  // In order, so that shards dropped in quick succession all join.
  const inTurn = (work: (problems: string[]) => Promise<void>): void => {
    queue = queue.then(async () => {
      const problems: string[] = [];
      setState({ problems: [], isReading: true });
      await work(problems).catch((error) => problems.push(problemOf(error, "The report")));
      setState({ problems, isReading: false });
    });
  };
  // The first report that opens is shown. If none does, the open one stays.
  const open = (found: File[] | Promise<File[]>): void =>
    inTurn(async (problems) => {
      const files = await found;
      const bundles = files.length === 0 ? [] : await sortIntoReports(files, opened?.bundle ?? [], problems);
      for (const bundle of bundles) {
        try {
          return await show(bundle, bundles);
        } catch (error) {
          problems.push(problemOf(error, nameOf(bundle)));
        }
      }
    });
  useLayoutEffect(() => {
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => {
      event.preventDefault();
      if (event.dataTransfer) open(filesIn(event.dataTransfer));
    });
  }, []);
  // The file may have been dropped far down the open report.
  useLayoutEffect(() => void document.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" }), [problems]);
  // A result can satisfy its schema and still be too damaged to draw.
  useErrorBoundary((error) => {
    setState({ problems: [problemOf(error, nameOf(opened?.bundle ?? []))], isReading: false });
    opened = undefined;
  });

  const picker = (label: string, webkitdirectory: boolean): VNode => {
    const onChange = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
      open([...input.files ?? []]);
      input.value = "";
    };
    return (
      <label class="button picker">
        {label}
        <input type="file" multiple {...{ webkitdirectory }} onChange={onChange} />
      </label>
    );
  };
  const chooser = ({ bundle, bundles }: Opened): VNode | false => {
    if (bundles.length === 1) return <span class="muted">{nameOf(bundle)}</span>;
    const positions = [...bundles.keys(), -1].map(String);
    const onChange = (at?: string): void => inTurn(() => show(bundles[Number(at)] ?? [], bundles));
    return menu(`Report, of ${bundles.length}`, positions, String(bundles.indexOf(bundle)), onChange, [
      ...bundles.map(nameOf),
      HISTORY,
    ]);
  };
  const report = useMemo(() => opened && <Page key={opened.turn} {...opened.content} />, [opened]);
  return (
    <>
      <aside class={opened ? "opened filters" : "invitation card"}>
        {opened ? chooser(opened) : (
          <>
            <h1>evalsmith viewer</h1>
            <p>Drop a result JSON here, a sweep's runs files, or a whole results folder. They are sent nowhere.</p>
          </>
        )}
        {picker("Choose files", false)}
        {picker("Choose a folder", true)}
        <span class="muted" role="status">{isReading && "Reading…"}</span>
        {problems.length > 0 && <p class="callout bad" role="alert">{problems.join("\n")}</p>}
      </aside>
      {report}
    </>
  );
}

async function show(bundle: Bundle, bundles: Bundle[]): Promise<void> {
  const content = await (bundle.length > 0 ? contentOf(bundle) : historyContent(bundles));
  // An address is kept for the first report, and for a sweep that gains a shard.
  if (opened && !bundle.some((source) => opened!.bundle.includes(source))) clearAddress();
  opened = { content, bundle, bundles, turn: (opened?.turn ?? 0) + 1 };
}
