import type { ComponentChildren, VNode } from "preact";
import { useErrorBoundary, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { clearAddress } from "../history.ts";
import { DroppedHistory } from "../history/dropped.tsx";
import { Page, type PageProps } from "../page.tsx";
import { Select } from "../parts/controls.tsx";
import { filesIn } from "./files.ts";
import { type Bundle, contentOf, nameOf, problemOf, type Sorted, sortIntoReports } from "./reports.ts";

interface Opened {
  /** Counts the reports, so that nothing carries over from the last one. */
  turn: number;
  bundle: Bundle;
  content: PageProps;
  /** All the reports that came with it. */
  bundles: Bundle[];
}

/** The page with no data of its own: it shows the files that are dropped on it or picked. */
export function Viewer(): VNode {
  const [opened, setOpened] = useState<Opened>();
  const [problems, setProblems] = useState<string[]>([]);
  const [isReading, setReading] = useState(false);
  const latest = useRef<Opened | undefined>(undefined);
  const replaced = useRef<Opened | undefined>(undefined);
  const queue = useRef(Promise.resolve());

  /** Shows the first that opens. If none does, the open report stays. */
  const showFirst = async ({ bundles, problems }: Sorted, all = bundles): Promise<void> => {
    for (const bundle of bundles) {
      try {
        const content = await contentOf(bundle);
        const before = latest.current;
        // An address is kept for the first report, and for a sweep that gains a shard.
        if (before && !bundle.some((source) => before.bundle.includes(source))) clearAddress();
        replaced.current = before;
        latest.current = { turn: (before?.turn ?? 0) + 1, bundle, content, bundles: all };
        setOpened(latest.current);
        break;
      } catch (error) {
        problems.push(problemOf(error, nameOf(bundle)));
      }
    }
    setProblems(problems);
  };
  // In order, so that shards dropped in quick succession all join.
  const inTurn = (work: () => Promise<void>): void => {
    queue.current = queue.current.then(async () => {
      setReading(true);
      await work().catch((error) => setProblems([problemOf(error, "The folder")]));
      setReading(false);
    });
  };
  const open = (found: File[] | Promise<File[]>): void =>
    inTurn(async () => {
      const files = await found;
      if (files.length > 0) await showFirst(await sortIntoReports(files, latest.current?.bundle));
    });
  useLayoutEffect(() => {
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => {
      event.preventDefault();
      if (event.dataTransfer) open(filesIn(event.dataTransfer));
    });
  }, []);
  const takeBack = (error: unknown): void => {
    setProblems([problemOf(error, nameOf(opened!.bundle))]);
    latest.current = replaced.current;
    replaced.current = undefined;
    setOpened(latest.current);
  };

  const report = useMemo(() => opened && <Page {...opened.content} />, [opened]);
  const pickers = (
    <div class="pickers">
      <Picker label="Choose files" onPick={open} />
      <Picker label="Choose a folder" onPick={open} isFolder />
    </div>
  );
  const alert = problems.length > 0 && <Problems problems={problems} />;
  if (!opened) return <Invitation isReading={isReading} pickers={pickers}>{alert}</Invitation>;
  const { turn, bundle, bundles } = opened;
  return (
    <>
      <aside class="opened">
        {bundles.length === 1 ? <span class="muted">{nameOf(bundle)}</span> : (
          <div class="filters">
            <Select
              label={`Report, of ${bundles.length}`}
              options={bundles.map((_, index) => String(index))}
              textOf={(index) => nameOf(bundles[Number(index)])}
              value={String(bundles.indexOf(bundle))}
              onChange={(index) =>
                inTurn(() => showFirst({ bundles: [bundles[Number(index)]], problems: [] }, bundles))}
            />
          </div>
        )}
        <span class="muted" role="status">{isReading && "Reading…"}</span>
        {pickers}
        {alert}
        {bundles.length > 1 && <DroppedHistory bundles={bundles} />}
      </aside>
      <Guard key={turn} onError={takeBack}>{report}</Guard>
    </>
  );
}

function Picker(
  { label, isFolder, onPick }: { label: string; isFolder?: boolean; onPick(files: File[]): void },
): VNode {
  const onChange = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    onPick([...input.files ?? []]);
    input.value = "";
  };
  return (
    <label class="button picker">
      {label}
      <input type="file" multiple {...{ webkitdirectory: isFolder }} onChange={onChange} />
    </label>
  );
}

function Problems({ problems }: { problems: string[] }): VNode {
  const alert = useRef<HTMLDivElement>(null);
  // The file may have been dropped far down the open report.
  useLayoutEffect(() => void alert.current!.scrollIntoView({ block: "nearest" }), [problems]);
  return <div class="callout bad" role="alert" ref={alert}>{problems.map((text) => <p key={text}>{text}</p>)}</div>;
}

function Invitation(
  { isReading, pickers, children }: { isReading: boolean; pickers: VNode; children: ComponentChildren },
): VNode {
  useLayoutEffect(() => void (document.title = "evalsmith viewer"), []);
  return (
    <main class="invitation">
      <h1>evalsmith viewer</h1>
      <p>
        Drop a result JSON here, a sweep's <code>runs_*.jsonl</code> files, or a whole results folder.
      </p>
      {pickers}
      <p class="muted" role="status">{isReading ? "Reading…" : "They are read in this browser and sent nowhere."}</p>
      {children}
    </main>
  );
}

/** A result can satisfy its schema and still be too damaged to draw. */
function Guard(
  { onError, children }: { onError(error: unknown): void; children: ComponentChildren },
): ComponentChildren {
  const [error] = useErrorBoundary(onError);
  return error ? null : children;
}
