import { render } from "preact";
import { parseJson } from "../../input/json.ts";
import type { Result } from "../../suite/result.ts";
import { SuitePage } from "./suite/suite_page.tsx";

const result = parseJson(document.getElementById("result")!.textContent!, "the report") as Result;
render(<SuitePage result={result} />, document.getElementById("page")!);
