import { accessSync, constants, existsSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InputError, systemReason } from "../base/error.ts";
import { writeAll } from "./write_all.ts";

type Content = string | AsyncIterable<string>;

/** Writes through a temporary file, so that neither a reader nor a full disk can meet a half-written one. */
export async function writeAtomically(path: string, content: Content): Promise<void> {
  let draft: string | undefined;
  try {
    const existing = await Deno.stat(path).catch(() => undefined);
    // A rename would replace a device or pipe, such as /dev/stdout, instead of writing to it.
    if (existing && !existing.isFile) return await writeTo(path, content, {});
    const target = existing ? await Deno.realPath(path) : path;
    await Deno.mkdir(dirname(target), { recursive: true });
    draft = join(dirname(target), `.${basename(target).slice(0, 60)}.${crypto.randomUUID()}.tmp`);
    await writeTo(draft, content, { createNew: true, mode: existing?.mode ?? undefined });
    await Deno.rename(draft, target);
  } catch (error) {
    if (draft) await Deno.remove(draft).catch(() => {});
    if (error instanceof InputError) throw error;
    throw unwritable(path, error);
  }
}

/** Call before the work starts, so that a mistake in a path costs nothing. It creates nothing. */
export function requireWritable(path: string): void {
  try {
    let nearest = resolve(path);
    while (!existsSync(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
    const found = statSync(nearest);
    const exists = nearest === resolve(path);
    if (exists === found.isDirectory()) throw new Error(exists ? "it is a folder" : `${nearest} is not a folder`);
    // A file is replaced by a rename in its folder.
    accessSync(found.isFile() ? dirname(Deno.realPathSync(nearest)) : nearest, constants.W_OK);
  } catch (error) {
    throw unwritable(path, error);
  }
}

export function unwritable(path: string, error: unknown): InputError {
  return new InputError(`${path}: cannot write it: ${systemReason(error)}. Check the path and the free space.`);
}

/** Whether writing `path` would replace one of `inputs`. */
export function isAmong(path: string, inputs: readonly string[]): boolean {
  const real = (file: string): string | undefined => {
    try {
      return Deno.realPathSync(file);
    } catch {
      return undefined;
    }
  };
  const target = real(path);
  return target !== undefined && inputs.some((input) => real(input) === target);
}

async function writeTo(path: string, content: Content, options: Deno.OpenOptions): Promise<void> {
  using file = await Deno.open(path, { write: true, ...options });
  for await (const piece of typeof content === "string" ? [content] : content) writeAll(file, piece);
  // Without this, a power cut could leave the new name on an empty file.
  if (options.createNew) await file.sync();
}
