import { agent } from "../../core/results/agent/section.ts";
import { sectionTool } from "./section.ts";
export const checkToolCalls = sectionTool(agent, {
  name: "check_tool_calls",
  title: "Check an agent's tool calls",
  description: "Checks that an agent called the expected tools with the expected arguments, and gives the reason for " +
    "each step that failed. Give trace or tracePath, and expected or expectedPath.",
  data: {
    trace: "What the agent did: [{tool, args}], or its log as a model API, framework or tracer wrote it.",
    expected: "The expected calls: [{tool, args: {name: matcher}}]. A matcher is {type: exact, value}, " +
      "{type: subset, value}, {type: regex, pattern, flags} or {type: any}.",
    cases: "Instead of trace and expected, many of them: [{id, trace, expected}]. " +
      "Only a file given as casesPath can name other files.",
    traces: "With cases that have no trace: one export of many runs (spans, an Inspect log, or [{id, output}]), " +
      "paired by each case's traceId, or else its id.",
  },
  required: (args) => args.cases ?? args.casesPath ?? args.traces ?? args.tracesPath ? [] : ["trace", "expected"],
});
