/** Synchronous on purpose: Deno's asynchronous file writes can lose the last piece to a full disk and not say so. */
export function writeAll(stream: Pick<Deno.FsFile, "writeSync">, text: string): void {
  const bytes = new TextEncoder().encode(text);
  for (let written = 0; written < bytes.length;) written += stream.writeSync(bytes.subarray(written));
}
