import { dirname, isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import { InputError, quote, systemReason } from "../base/error.ts";

/** Where data comes from. Plain data, so it can cross to a worker. */
export type Source = FileSource | StdinSource | TextSource | ValueSource;

/** By role, the path to it in each record. `records` is the path to their list, and `notes` are columns to skip. */
export interface FieldMap {
  records?: string;
  notes?: string[];
  [role: string]: string | string[] | undefined;
}

interface Named {
  /** What messages call it. */
  name: string;
  fields?: FieldMap;
}

export interface FileSource extends Named {
  kind: "file";
  path: string;
  /** When set, this file and every file it names must lie inside this folder. */
  root?: string;
}

export interface StdinSource extends Named {
  kind: "stdin";
}

interface TextSource extends Named {
  kind: "text";
  text: string;
  /** The files this one may name, by path: how embedded examples find each other. */
  files?: Readonly<Record<string, string>>;
}

export interface ValueSource extends Named {
  kind: "value";
  value: unknown;
}

/** A path typed on the command line, where `-` means standard input. */
export function pathSource(path: string, fields?: FieldMap): Source {
  const source: Source = path === "-" ? { kind: "stdin", name: "stdin" } : { kind: "file", name: path, path };
  return fields ? { ...source, fields } : source;
}

export function confinedSource(root: string, path: string): FileSource {
  return { kind: "file", name: path, path: resolve(root, path), root };
}

/** The source for a path written inside another source. Backslashes work everywhere, as suites travel between systems. */
export function relativeTo({ fields: _, ...parent }: Source, written: string): Source {
  const path = written.replaceAll("\\", "/");
  const beside = (file: string): string => isAbsolute(path) ? path : join(dirname(file), path);
  if (parent.kind === "file") return { ...parent, name: beside(parent.name), path: beside(parent.path) };
  if (parent.kind === "stdin") return { kind: "file", name: path, path };
  const name = posix.join(posix.dirname(parent.name), path);
  if (parent.kind === "text" && parent.files && Object.hasOwn(parent.files, name)) {
    return { ...parent, name, text: parent.files[name] };
  }
  throw new InputError(`${parent.name}: inline data cannot name the file ${quote(written)}. Put its content inline.`);
}

export function openFile(source: FileSource): Deno.FsFile {
  try {
    return Deno.openSync(permittedPath(source));
  } catch (error) {
    throw unreadable(source, error);
  }
}

/** False for a pipe, and for a path that cannot be read at all. */
export function canBeReadTwice(source: Source): boolean {
  return source.kind === "file" ? statOf(source)?.isFile === true : source.kind !== "stdin";
}

export function isFolder(source: Source): source is FileSource {
  return source.kind === "file" && statOf(source)?.isDirectory === true;
}

function statOf(source: FileSource): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(permittedPath(source, true));
  } catch {
    return undefined;
  }
}

/** The relative paths of the files under a folder, sorted, without hidden ones. */
export function filesUnder(folder: FileSource, inner = ""): string[] {
  try {
    return [...Deno.readDirSync(join(folder.path, inner))]
      .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
      .flatMap(({ name, isDirectory }) => isDirectory ? filesUnder(folder, `${inner}${name}/`) : inner + name)
      .sort();
  } catch (error) {
    throw unreadable(folder, error);
  }
}

export function fileUnder(folder: FileSource, path: string): FileSource {
  return { ...folder, name: join(folder.name, path), path: join(folder.path, path) };
}

export function unreadable(source: Source, error: unknown): InputError {
  if (error instanceof InputError) return error;
  return new InputError(`${source.name}: cannot read it: ${systemReason(error)}. Check the path.`);
}

function isInside(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return !isAbsolute(steps) && steps.split(sep)[0] !== "..";
}

/** The path to open. Throws for a confined source that may not be read. */
function permittedPath(source: FileSource, mayBeFolder = false): string {
  const { root } = source;
  if (root === undefined) return source.path;
  const outside = (): InputError =>
    new InputError(`${source.name}: outside the folder that may be read (EVALSMITH_ROOT). Use a path inside it.`);
  const realRoot = Deno.realPathSync(root);
  // Check the path before resolving links: on Windows, looking up a UNC path signs in to its host.
  const path = resolve(source.path);
  if (!isInside(root, path) && !isInside(realRoot, path)) throw outside();
  const real = Deno.realPathSync(path);
  if (!isInside(realRoot, real)) throw outside();
  // Keys live in hidden files and folders, and whatever parses as outputs would come back in a result.
  const isHidden = relative(realRoot, real).split(sep).some((step) => step.startsWith("."));
  if (isHidden || !(mayBeFolder || Deno.statSync(real).isFile)) {
    throw new InputError(
      `${source.name}: not an evaluation data file. Name a regular file that is not hidden or in a hidden folder.`,
    );
  }
  return real;
}

export function folderOf(source: Source): string {
  return source.kind === "file" ? dirname(source.path) : ".";
}
