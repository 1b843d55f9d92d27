import "./without_eval.ts";
import { render, type VNode } from "preact";
import { parseJson } from "../../input/json.ts";
import type { Row } from "../../results/runs/row.ts";
import { HistoryPage } from "./history/history_page.tsx";
import { SuitePage } from "./suite/suite_page.tsx";
import { SweepPage } from "./sweep/sweep_page.tsx";
import { Viewer } from "./viewer/viewer.tsx";

/** The slower parser is needed only to keep the digits of an integer too long for a double. */
function parse<Value>(json: string): Value {
  return /[:,[]-?\d{16}/.test(json) ? parseJson(json, "the report") as Value : JSON.parse(json);
}

function embedded(): VNode {
  const [result, rows] = ["result", "rows"].map((id) => document.getElementById(id)?.textContent);
  if (!result) return <Viewer />;
  if (result.startsWith('{"kind":"history"')) return <HistoryPage history={parse(result)} />;
  if (rows === undefined) return <SuitePage result={parse(result)} />;
  return <SweepPage summary={parse(result)} rows={rows.split("\n").filter(Boolean).map(parse<Row>)} />;
}

render(embedded(), document.getElementById("page")!);
