import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { count } from "../../../base/text.ts";
import type { History } from "../../history/history.ts";
import { trackBlocks } from "../../history/report.ts";
import { filled } from "../outline/filled.ts";
import { Blocks } from "../parts/blocks.tsx";
import { Chart } from "./chart.tsx";

export function HistoryPage({ history }: { history: History }): VNode {
  useLayoutEffect(() => void (document.title = "history · evalsmith"), []);
  return (
    <main>
      <h1>The history of {count(history.commits.length, "result")}</h1>
      <Tracks history={history} />
    </main>
  );
}

export function Tracks({ history }: { history: History }): VNode {
  const sections = history.tracks.map((track) => (
    <section key={track.title} aria-label={`History of ${track.title}`}>
      <h2>{track.title}</h2>
      <div class="history-charts">
        {track.series.map((series) => <Chart key={series.name} {...history} {...track} series={series} />)}
      </div>
      <Blocks blocks={filled(trackBlocks(history, track))} />
    </section>
  ));
  return <>{sections}</>;
}
