import type { Session } from "../run/session.ts";
import type { Model, Target, Work } from "../run/work.ts";
import type { Answerer } from "./answerer.ts";
import type { Servers } from "./model/servers.ts";

/** Checks a target against its cases, starting and sending nothing. Each kind is loaded on first use. */
export async function answererOf(
  target: Target,
  work: Work,
  session: Session,
  servers: () => Servers,
): Promise<Answerer> {
  const where = `${session.source.name}: ${target.label}`;
  if (target.kind === "command") return (await import("./command.ts")).commandAnswerer(target.written, where, session);
  const cases = work.profiles.flatMap((profile) => profile.cases);
  const askings = cases.flatMap((one) => (one.turns ?? [one]).map(({ input }) => ({ id: one.id, input })));
  const preparation = { where, askings, session };
  switch (target.kind) {
    case "http":
      return (await import("./http.ts")).httpAnswerer(target.written, preparation);
    case "tool":
      return (await import("./mcp.ts")).toolAnswerer(target.written, preparation);
    default:
      return (await import("./model/model.ts")).modelAnswerer(target as Model, work.targets, preparation, servers);
  }
}
