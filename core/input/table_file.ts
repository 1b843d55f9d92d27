/** A stored table's bytes, which its reader takes in any order. */
export interface TableFile {
  size: number;
  read(start: number, end: number): Uint8Array<ArrayBuffer>;
}

export function tableOnDisk(file: Deno.FsFile): TableFile {
  const { size } = file.statSync();
  const read: TableFile["read"] = (start, end) => {
    const bytes = new Uint8Array(Math.min(end, size) - start);
    file.seekSync(start, Deno.SeekMode.Start);
    for (let filled = 0; filled < bytes.length;) {
      const count = file.readSync(bytes.subarray(filled));
      if (!count) throw new Error("cut short");
      filled += count;
    }
    return bytes;
  };
  return { size, read };
}

/** ISO 8601 in UTC, without a time of midnight. */
export function dateText(date: Date): string {
  return date.toISOString().replace(/T00:00:00\.000Z$|(?:\.000)?Z$/, "");
}

/** A number or date that a sheet shows as other text than it is read as, such as 50% for 0.5. Both count from 1. */
export interface FormattedCell {
  row: number;
  column: number;
}

export interface WorkbookNotes {
  formatted: FormattedCell[];
  /** The names of the other sheets. */
  unread: string[];
}

export type OnWorkbook = (notes: WorkbookNotes) => void;

/** To follow the description of what a file held. */
export function unreadSheets(notes: WorkbookNotes | undefined): string {
  return notes?.unread.length ? `; sheets not read: ${notes.unread.join(", ")}` : "";
}
