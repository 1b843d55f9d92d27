import { basename, dirname, join } from "node:path";
import { InputError, systemReason } from "../input/error.ts";

/** Writes a file whole or not at all: readers see the old content or the new, and a full disk leaves no stump. */
export async function writeAtomically(path: string, content: string | AsyncIterable<string>): Promise<void> {
  const data = typeof content === "string" ? content : ReadableStream.from(content);
  let draft: string | undefined;
  try {
    const existing = await Deno.stat(path).catch(() => undefined);
    // A rename would replace a device or pipe, such as /dev/stdout, instead of writing to it.
    if (existing && !existing.isFile) return await Deno.writeTextFile(path, data);
    const target = existing ? await Deno.realPath(path) : path;
    await Deno.mkdir(dirname(target), { recursive: true });
    draft = join(dirname(target), `.${basename(target).slice(0, 60)}.${crypto.randomUUID()}.tmp`);
    await Deno.writeTextFile(draft, data, { createNew: true, mode: existing?.mode ?? undefined });
    // Without this, a power cut could leave the new name on an empty file.
    await Deno.open(draft, { write: true }).then((file) => file.sync().finally(() => file.close()));
    await Deno.rename(draft, target);
  } catch (error) {
    if (draft) await Deno.remove(draft).catch(() => {});
    if (error instanceof InputError) throw error;
    throw new InputError(`${path}: cannot write it: ${systemReason(error)}. Check the path and the free space.`);
  }
}
