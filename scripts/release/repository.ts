import { parseEnv } from "node:util";
import setting from "./repository.env" with { type: "text" };

/** The repository's web address, or empty while it has none. */
export const REPOSITORY: string = parseEnv(setting).REPOSITORY ?? "";

/** An installer as it is published: it runs alone, so the address has to be inside it. */
export function withRepository(installer: string, repository: string): string {
  return installer.replace(/^(\s*\$?published_at ?= ?)''$/m, (_, assignment) => `${assignment}'${repository}'`);
}
