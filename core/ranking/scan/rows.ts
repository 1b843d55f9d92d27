import { grown, IdList } from "./ids.ts";

/** Rows of a run or of qrels, a typed array per column. */
export class Rows {
  /** The grade or score. */
  values: Float64Array;
  /** A run's rank column (else zero), or the line number in qrels. */
  marks: Float64Array;

  constructor(public docs: IdList = new IdList()) {
    this.values = new Float64Array(docs.hashes.length);
    this.marks = new Float64Array(docs.hashes.length);
  }

  /** Makes room for one more row and gives its index. It counts once its document is pushed. */
  next(): number {
    const row = this.docs.count;
    if (row === this.values.length) {
      this.values = grown(this.values, 2 * row);
      this.marks = grown(this.marks, 2 * row);
    }
    return row;
  }

  add(doc: string, value: number, mark: number): void {
    const row = this.next();
    this.docs.pushText(doc);
    this.values[row] = value;
    this.marks[row] = mark;
  }
}
