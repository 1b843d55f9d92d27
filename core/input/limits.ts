const MIB = 1024 * 1024;

/** Input past these is refused. docs/limits.md states them for users. */
export const LIMITS = {
  /** A file that is parsed whole: all but qrels, runs and sweep rows. This is about V8's longest string. */
  documentBytes: 500 * MIB,
  /** The YAML parser needs up to 70 times a file's size in memory. */
  yamlBytes: 8 * MIB,
  /** The parser keeps over 100 bytes for each value, however short. */
  yamlValues: 2_000_000,
  /** One line or record of qrels or a run. */
  lineBytes: MIB,
  /** Real data expands up to about 30 times, and a decompression bomb about 1,000. */
  gzipExpansion: 200,
  /** Below this size any expansion is harmless. */
  gzipFreeBytes: 64 * MIB,
  /** An .xlsx file's XML, unpacked. It is parsed whole. */
  workbookBytes: 256 * MIB,
  /** Rows times columns of a sheet, or values in a Parquet row group. */
  tableCells: 20_000_000,
  /** Below this much text, an .xlsx or Parquet file may expand further than gzip may. */
  tableFreeBytes: 256 * MIB,
  nesting: 200,
  /** The text in a YAML file with its aliases written out. */
  yamlAliasBytes: 256 * MIB,
  cutoff: 1_000_000,
  resamples: 1_000_000,
  /** Entries in a list of cutoffs or of metrics. */
  metrics: 100,
  /** Runs in one comparison, which tests every pair. */
  configs: 50,
  /** Problems listed for one file. */
  problems: 50,
} as const;

export function inMebibytes(bytes: number): string {
  return `${Math.round(bytes / MIB)} MiB`;
}
