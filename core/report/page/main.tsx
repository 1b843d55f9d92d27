import { render } from "preact";
import { exactInteger } from "../../base/values.ts";
import type { Row } from "../../results/runs/row.ts";
import { Page } from "./page.tsx";

/** The reviver is slow, so it runs only when an integer may be too long for a double. */
function parse<Value>(json: string): Value {
  const exact = (_: string, value: unknown, { source = "" } = {}): unknown =>
    /^-?\d{16,}$/.test(source) ? exactInteger(source) : value;
  return JSON.parse(json, /[:,[]-?\d{16}/.test(json) ? exact : undefined);
}

const [outline, result, rows] = ["outline", "result", "rows"].map((id) => document.getElementById(id)?.textContent);
const parsedRows = rows?.split("\n").filter(Boolean).map(parse<Row>);
render(<Page outline={parse(outline!)} result={parse(result!)} rows={parsedRows} />, document.getElementById("page")!);
