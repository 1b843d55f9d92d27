import { render, type VNode } from "preact";
import { parseJson } from "../../input/json.ts";
import type { Result } from "../../suite/result.ts";
import type { Summary } from "../../sweep/summary.ts";
import { SuitePage } from "./suite/suite_page.tsx";
import { SweepPage } from "./sweep/sweep_page.tsx";
import { Viewer } from "./viewer.tsx";

function embedded(): VNode {
  const [result, rows] = ["result", "rows"].map((id) => document.getElementById(id)?.textContent);
  if (!result) return <Viewer />;
  const data = parseJson(result, "the report");
  if (rows === undefined) return <SuitePage result={data as Result} />;
  return (
    <SweepPage
      summary={data as Summary}
      rows={rows.split("\n").filter(Boolean).map((line) => JSON.parse(line))}
    />
  );
}

render(embedded(), document.getElementById("page")!);
