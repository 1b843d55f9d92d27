import { InputError } from "../base/error.ts";
import { type Sections, sectionsIn } from "../results/table.ts";

/**
 * An MCP client's model retypes each result that it passes on. One that it shortened or altered must get no verdict.
 */
export function requireConsistent(sections: Sections): void {
  const problems = sectionsIn(sections).flatMap(({ section, part }) => {
    const agreement = section.agreement?.(part) ?? {};
    const fields = Object.keys(agreement).filter((field) => !agreement[field]);
    return fields.length === 0 ? [] : [
      `${section.resultKey}: the rest of the section contradicts ${fields.join(", ")}. Pass it exactly as the tool ` +
      "returned it, with every list item, every digit and `omitted`, or use run_suite.",
    ];
  });
  if (problems.length > 0) throw new InputError(problems);
}
