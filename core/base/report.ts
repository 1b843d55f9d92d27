import type { Document } from "./blocks.ts";
import type { Verdict } from "./verdict.ts";

/** A JUnit case. It passes unless one of the outcomes holds a reason. */
export interface TestCase {
  name: string;
  failure?: string;
  error?: string;
  skipped?: string;
  /** Shown whatever the outcome. */
  output?: string;
}

export interface TestSuite {
  name: string;
  cases: TestCase[];
  output?: string;
}

/** What every format draws from. A suite result and a sweep each provide one. */
export interface Report {
  name: string;
  /** The value that the JSON format prints. */
  data: unknown;
  /** Decides the exit code too. */
  verdict: Verdict;
  /** A sweep's rows as JSONL, in pieces of whole lines, so that the page never holds every transcript in memory. */
  rows?(): AsyncIterable<string>;
  document(): Document;
  testSuites(): TestSuite[];
}
