const QUERY_ID = ["qid", "queryid", "topicid", "questionid"];
const QUESTION = [
  "query",
  "question",
  "userinput",
  "querytext",
  "questiontext",
  "querystr",
  "userquestion",
  "userquery",
];

/** What fields and columns are called, without case or punctuation, the most specific first. */
export const NAMES = {
  // A row for each document.
  // TREC calls a query a topic. Beside a question, a topic is its subject.
  query: [...QUERY_ID, ...QUESTION, "topic"],
  doc: ["docno", "docid", "documentid", "corpusid", "passageid", "pid", "chunkid", "did", "doc", "document"],
  grade: [
    "relevance",
    "label",
    "rel",
    "grade",
    "judgment",
    "judgement",
    "relevancescore",
    "relevant",
    "isrelevant",
    "rating",
    "score",
  ],
  score: ["score", "similarity", "sim", "relevancescore", "relevance"],
  distance: ["distance", "dist"],
  rank: ["rank", "position"],
  system: ["system", "runname", "runtag"],
  docText: ["doctext", "chunktext", "passagetext", "pagecontent", "text", "content", "contents", "passage", "body"],
  /** Columns that are surely no grade. */
  remark: [
    "note",
    "notes",
    "comment",
    "comments",
    "title",
    "url",
    "source",
    "answer",
    "reference",
    "groundtruth",
    "id",
  ],

  // A record for each query.
  recordId: [...QUERY_ID, "id"],
  question: QUESTION,
  recordQuestion: [...QUESTION, "input", "text"],
  tags: ["category", "tags"],
  relevant: [
    "relevantids",
    "relevantdocids",
    "relevantdocs",
    "relevantdocuments",
    "relevantdocumentids",
    "relevantchunkids",
    "relevantchunks",
    "referencecontextids",
    "referenceids",
    "expectedids",
    "expecteddocids",
    "expecteddocs",
    "expecteddocuments",
    "expectedsources",
    "relevantsources",
    "goldids",
    "golddocids",
    "golddocs",
    "groundtruthids",
    "positiveids",
    "relevant",
    "docids",
    "documentids",
  ],
  gradeList: ["grades", "relevances", "relevancescores", "relevancegrades", "ratings", "labels", "relevance", "scores"],
  oneRelevant: [
    "relevantid",
    "relevantdocid",
    "relevantdoc",
    "expectedid",
    "expecteddocid",
    "expecteddoc",
    "relevantdocument",
    "expecteddocument",
    "relevantsource",
    "expectedsource",
  ],
  snippets: ["snippets", "referencecontexts", "relevantsnippets", "expectedtexts", "groundtruthcontexts"],
  oneSnippet: ["snippet"],
  retrieved: [
    "retrieved",
    "retrievedids",
    "retrievedcontextids",
    "retrieveddocids",
    "retrieveddocs",
    "retrieveddocuments",
    "retrievedchunks",
    "retrievedchunkids",
    "hits",
    "results",
    "sourcenodes",
    "sourcedocuments",
    "nodes",
    "matches",
    "ranking",
    "documents",
    "docs",
    "chunks",
    "docids",
    "documentids",
  ],
  error: ["error"],
  retrievedTexts: ["retrievedcontexts", "retrievedtexts", "retrievalcontext", "contexts", "context"],
} satisfies Record<string, string[]>;

export type Role = keyof typeof NAMES;

/** The fields that make a record one query's labels, or its hits. */
export const LIST_ROLES = {
  qrels: ["relevant", "oneRelevant", "snippets", "oneSnippet"],
  run: ["retrieved", "retrievedTexts"],
} satisfies Record<string, Role[]>;

export type Side = keyof typeof LIST_ROLES;

/** The names that say the same thing in different ways. */
const RIVALS = [
  NAMES.recordId,
  [...QUESTION, "input"],
  [...NAMES.doc, ...NAMES.relevant, ...NAMES.oneRelevant],
  [...NAMES.doc, ...NAMES.retrieved],
  [...NAMES.snippets, ...NAMES.oneSnippet],
  [...NAMES.score, ...NAMES.distance],
  NAMES.grade,
  NAMES.rank,
  NAMES.docText,
  NAMES.retrievedTexts,
];

/** Whether both names have the same role. */
export function areRivals(name: string, other: string): boolean {
  return RIVALS.some((names) => names.includes(unnumbered(name)) && names.includes(unnumbered(other)));
}

export function plainName(name: string): string {
  return name.toLowerCase().replace(/[\s_.-]/g, "");
}

/** A sheet may have several of these side by side, as "snippet 1" and "snippet 2". "relevant 2" is a second opinion. */
const NUMBERED = LIST_ROLES.qrels.flatMap((role) => NAMES[role]).filter((name) => name !== "relevant");

/** The plain name without any number at its end. */
export function stemOf(name: string): string {
  return plainName(name).replace(/\(?#?\d{1,3}\)?$/, "");
}

export function unnumbered(name: string): string {
  const plain = plainName(name);
  return /\d/.test(plain) && NUMBERED.includes(stemOf(name)) ? stemOf(name) : plain;
}

/** Finds names by their role. */
export class Names {
  readonly #names: readonly string[];
  readonly #plain: string[];
  readonly #best = new Map<Role, number>();

  constructor(names: readonly string[]) {
    this.#names = names;
    this.#plain = names.map(unnumbered);
  }

  /** The position of the name that fits the role best, or -1. */
  indexOf(role: Role): number {
    const find = (): number => this.#plain.indexOf(NAMES[role].find((name) => this.#plain.includes(name))!);
    return this.#best.get(role) ?? this.#best.getOrInsert(role, find());
  }

  /** That name, as it was written. */
  get(role: Role): string | undefined {
    return this.#names[this.indexOf(role)];
  }

  /** Every name of these roles, as it was written. */
  all(...roles: Role[]): string[] {
    return this.#names.filter((_, at) => roles.some((role) => NAMES[role].includes(this.#plain[at])));
  }

  /** The names that are one of these roles' with a number after it. */
  numbered(...roles: Role[]): string[] {
    return this.#names.filter((name) => /\d/.test(name) && roles.some((role) => NAMES[role].includes(stemOf(name))));
  }

  has(...roles: Role[]): boolean {
    return roles.some((role) => this.indexOf(role) >= 0);
  }

  /** The names that have none of these roles. */
  others(...roles: Role[]): string[] {
    const known = this.all(...roles);
    return this.#names.filter((name) => name !== "" && !known.includes(name));
  }
}
