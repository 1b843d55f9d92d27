import "./without_eval.ts";
import { render } from "preact";
import { Viewer } from "./viewer.tsx";

render(<Viewer />, document.getElementById("page")!);
