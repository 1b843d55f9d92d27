// The manual's tables that are drawn from the code. A page asks for one with the line `<!-- table: NAME -->`.
import { globSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";
import type { z } from "zod";
import { CHECK_TYPES } from "../../core/cases/checks/table.ts";
import { caseSchema } from "../../core/cases/schema.ts";
import { pathField } from "../../core/input/path_field.ts";
import { METRICS } from "../../core/ranking/metrics.ts";
import { liveSuiteSchema } from "../../core/suite/live/schema.ts";
import { sweepConfig } from "../../harness/sweep/config.ts";

type Schema = z.core.JSONSchema.JSONSchema;

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const PAGES: string[] = globSync(["README.md", "docs/**/*.md"], { cwd: ROOT }).map((path) => join(ROOT, path));

function jsonSchema(schema: z.ZodType): Schema {
  return schema.toJSONSchema({ io: "input", unrepresentable: "any" });
}

const SCHEMAS: Record<string, Schema> = {
  suite: jsonSchema(liveSuiteSchema(pathField({ kind: "stdin", name: "" }))),
  sweep: jsonSchema(sweepConfig),
  case: jsonSchema(caseSchema),
};

/** The keys of an object, of a list's or a map's members, and of every branch of a union. */
function keysOf(schema: Schema): Record<string, Schema> {
  const inner = [schema.items, schema.additionalProperties, ...schema.anyOf ?? []]
    .filter((part): part is Schema => typeof part === "object");
  return Object.assign({}, schema.properties, ...inner.map(keysOf));
}

function table(columns: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [columns, columns.map(() => "---"), ...rows].map(line).join("\n");
}

function code(text: unknown): string {
  return `\`${text}\``;
}

/** Markdown would read a star or an angle bracket in a description as its own. */
function prose(text: string): string {
  return text.replace(/`[^`]*`|[*<]/g, (found) => found.length > 1 ? found : `\\${found}`);
}

function meaningOf({ description, enum: choices, default: usual }: Schema): string {
  const isTelling = usual !== undefined && usual !== "" && (usual === null || typeof usual !== "object");
  const sentences = [
    description ? prose(description) : choices && `${choices.map(code).join(" or ")}.`,
    isTelling && `Default: ${code(usual)}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/** `path` is as in `suite.run`. Keys that the schema says nothing about share a row. */
function keyTable(path: string, without: string[]): string {
  const shownElsewhere = without.flatMap((other) => keyRows(other).map(String));
  const rows = keyRows(path).filter((row) => !shownElsewhere.includes(String(row)));
  const plain = rows.filter(([, meaning]) => !meaning).map(([key]) => key);
  const described = rows.filter(([, meaning]) => meaning);
  return table(["Key", "Meaning"], plain.length > 0 ? [[plain.join(", "), ""], ...described] : described);
}

function keyRows(path: string): string[][] {
  const [file, ...steps] = path.split(".");
  const schema = steps.reduce((outer, step) => keysOf(outer)[step], SCHEMAS[file]);
  return Object.entries(keysOf(schema)).filter(([key]) => key !== "$schema")
    .map(([key, field]) => [code(key), meaningOf(field)]);
}

function checkTable(): string {
  const rows = [...CHECK_TYPES].map(([type, { schema, summary }]) => {
    const shared = (key: string): boolean => CHECK_TYPES.values().every((other) => key in other.schema.shape);
    const options = Object.keys(schema.shape).filter((key) => !shared(key));
    return [code(type), options.map(code).join(", "), prose(summary)];
  });
  return table(["`type`", "Options", "Passes when"], rows);
}

function metricTable(): string {
  const cutoffs = { required: "@k", optional: "[@k]", none: "" };
  return table(
    ["Metric", "Meaning"],
    METRICS.map(({ name, cutoff, summary }) => [code(name + cutoffs[cutoff]), summary]),
  );
}

function actionTable(part: "inputs" | "outputs"): string {
  const fields: Record<string, Schema> = parse(Deno.readTextFileSync(join(ROOT, "action.yml")))[part];
  return table(["Name", "Meaning"], Object.entries(fields).map(([name, field]) => [code(name), meaningOf(field)]));
}

const OTHER_TABLES: Record<string, () => string> = {
  checks: checkTable,
  metrics: metricTable,
  "action.inputs": () => actionTable("inputs"),
  "action.outputs": () => actionTable("outputs"),
};

/** A page with each table drawn anew. `<!-- table: case without suite -->` leaves out the rows that `suite` has too. */
export function withTables(page: string): string {
  return page.replace(/^(<!-- table: (.*) -->)\n(?:\n(?:\|.*\n)+)?/gm, (_, marker: string, request: string) => {
    const [name, ...without] = request.split(" without ");
    return `${marker}\n\n${OTHER_TABLES[name]?.() ?? keyTable(name, without)}\n`;
  });
}
