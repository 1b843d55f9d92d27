import type { ComponentChildren, VNode } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef, useState } from "preact/hooks";
import { InputError } from "../../base/error.ts";
import { type Dropped, readDropped } from "./dropped.ts";
import { SuitePage } from "./suite/suite_page.tsx";
import { SweepPage } from "./sweep/sweep_page.tsx";

interface Opened {
  /** Counts the drops, so that no filter or open case carries over from the last file. */
  turn: number;
  names: string;
  content?: Dropped;
  problem?: string;
}

/** The page with no data of its own: it shows the files that are dropped on it or picked. */
export function Viewer(): VNode {
  const [opened, setOpened] = useState<Opened>();
  const turns = useRef(0);
  const open = async (list: FileList | null | undefined): Promise<void> => {
    const files = [...list ?? []];
    if (files.length === 0) return;
    const started = { turn: ++turns.current, names: files.map(({ name }) => name).join(", ") };
    setOpened(started);
    const outcome = await readDropped(files).then(
      (content) => ({ content }),
      (error) => ({ problem: error instanceof InputError ? error.message : damaged(started.names) }),
    );
    if (started.turn === turns.current) setOpened({ ...started, ...outcome });
  };
  useLayoutEffect(() => {
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => (event.preventDefault(), open(event.dataTransfer?.files)));
  }, []);

  const picker = (
    <label class="button picker">
      Choose files
      <input type="file" multiple onChange={({ currentTarget: input }) => (open(input.files), input.value = "")} />
    </label>
  );
  if (!opened?.content) return <Invitation opened={opened} picker={picker} />;
  const { turn, names, content } = opened;
  return (
    <Guard key={turn} onError={() => setOpened({ turn, names, problem: damaged(names) })}>
      <aside class="opened">
        <span class="muted">{names}</span>
        {picker}
      </aside>
      {"result" in content ? <SuitePage {...content} /> : <SweepPage {...content} />}
    </Guard>
  );
}

function Invitation({ opened, picker }: { opened: Opened | undefined; picker: VNode }): VNode {
  useLayoutEffect(() => void (document.title = "evalsmith viewer"), []);
  return (
    <main class="invitation">
      <h1>evalsmith viewer</h1>
      <p>
        Drop a result JSON here, or the <code>runs_*.jsonl</code> files of one sweep.
      </p>
      {picker}
      <p class="muted" role="status">
        {opened && !opened.problem ? `Reading ${opened.names}…` : "They are read in this browser and sent nowhere."}
      </p>
      {opened?.problem && <p class="callout bad" role="alert">{opened.problem}</p>}
    </main>
  );
}

/** A result can satisfy its schema and still be too damaged to draw. */
function Guard({ onError, children }: { onError(): void; children: ComponentChildren }): ComponentChildren {
  const [error] = useErrorBoundary(onError);
  return error ? null : children;
}

function damaged(names: string): string {
  return `${names}: part of it is missing or damaged. Run evalsmith report on it to see which.`;
}
