// The page with no data of its own: it shows the files that are dropped on it or picked.

import "./setup.ts";
import { render, type VNode } from "preact";
import { pointOf } from "../../history/point.ts";
import { historyReport } from "../../history/report.ts";
import type { Reported } from "../../outline/model.ts";
import { outlineOf } from "../../outline/outline.ts";
import { openStored } from "../../stored.ts";
import { replace } from "../history.ts";
import { Page } from "../page.tsx";
import { menu } from "../parts/basics.tsx";
import { filesIn } from "./files.ts";
import { type Bundle, nameOf, openRuns, problemOf, sortIntoReports } from "./reports.ts";

const root = document.getElementById("page")!;
const bar = root.appendChild(document.createElement("div"));
const page = root.appendChild(document.createElement("div"));

/** The reports that came together, and the one that is shown. */
let bundles: Bundle[] = [];
let opened: Bundle | undefined;
let queue = Promise.resolve();

/** Stands for the history of all the reports. */
const HISTORY: Bundle = [];

addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  open(filesIn(event.dataTransfer!));
});
drawBar([]);

/** In order, so that shards dropped in quick succession all join. */
function inTurn(work: (problems: string[]) => Promise<void>): void {
  queue = queue.then(async () => {
    const problems: string[] = [];
    drawBar([], "Reading…");
    await work(problems).catch((error) => problems.push(problemOf(error, "The report")));
    drawBar(problems);
  });
}

/** Shows the first report that opens. If none does, the open one stays. */
function open(files: File[] | Promise<File[]>): void {
  inTurn(async (problems) => {
    const found = await sortIntoReports(await files, opened ?? [], problems);
    for (const bundle of found) {
      try {
        return await show(bundle, found);
      } catch (error) {
        problems.push(problemOf(error, nameOf(bundle)));
      }
    }
  });
}

async function show(bundle: Bundle, all: Bundle[]): Promise<void> {
  const report = bundle === HISTORY
    ? historyReport(await Array.fromAsync(all.toReversed(), (files) => pointOf(files, openRuns)))
    : await openStored(bundle, openRuns);
  const outline = outlineOf(report);
  // An address is kept for the first report, and for a sweep that gains a shard.
  if (opened && !bundle.some((source) => opened!.includes(source))) replace({ item: [], filters: {}, view: "" });
  opened = undefined;
  render(null, page);
  render(<Page outline={outline} result={report.data as Reported} rows={Reflect.get(report, "parsedRows")} />, page);
  [opened, bundles] = [bundle, all];
}

function drawBar(problems: string[], status = ""): void {
  const picker = (label: string, webkitdirectory: boolean): VNode => {
    const input = Object.assign(document.createElement("input"), { type: "file", multiple: true, webkitdirectory });
    input.onchange = () => open([...input.files!]);
    return <button type="button" class="button" onClick={() => input.click()}>{label}</button>;
  };
  const choose = (bundle: Bundle): void => inTurn(() => show(bundle, bundles));
  const textOf = (bundle: Bundle): string => nameOf(bundle) || "History of these reports";
  const heading = !opened
    ? (
      <>
        <h1>evalsmith viewer</h1>
        <p>Drop a result JSON here, runs files, or a whole results folder. They are sent nowhere.</p>
      </>
    )
    : bundles.length > 1
    ? menu(`Report, of ${bundles.length}`, [...bundles, HISTORY], opened, choose, textOf)
    : <span class="muted search">{nameOf(opened)}</span>;
  render(
    <aside class={opened ? "opened filters" : "invitation card"}>
      {heading}
      {picker("Choose files", false)}
      {picker("Choose a folder", true)}
      <span class="muted" role="status">{status}</span>
      {problems.length > 0 && <p class="callout bad" role="alert">{problems.join("\n")}</p>}
    </aside>,
    bar,
  );
  // The file may have been dropped far down the open report.
  if (problems.length > 0) bar.scrollIntoView();
}
