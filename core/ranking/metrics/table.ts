import { bpref } from "./bpref.ts";
import { f1 } from "./f1.ts";
import { hitRate } from "./hit_rate.ts";
import { judged } from "./judged.ts";
import { map } from "./map.ts";
import type { Metric } from "./metric.ts";
import { mrr } from "./mrr.ts";
import { ndcg, ndcgExp } from "./ndcg.ts";
import { precision } from "./precision.ts";
import { rPrecision } from "./r_precision.ts";
import { rbp } from "./rbp.ts";
import { recall } from "./recall.ts";

export const METRICS: readonly Metric[] = [
  recall,
  precision,
  ndcg,
  hitRate,
  mrr,
  map,
  rPrecision,
  bpref,
  judged,
  f1,
  rbp,
  ndcgExp,
];
