import { InputError, quote } from "../../core/base/error.ts";
import { answerOf } from "../../core/base/thinking.ts";
import type { Complete } from "../../core/llm/model.ts";
import { checkerOf, type CompiledCheck, nameOf, whyUndecided } from "../../core/sections/prompts/checks/list.ts";
import { type Material, ruleOn } from "../../core/sections/prompts/judge/ruling.ts";
import type { Message, Row } from "../../core/sections/sweep/row.ts";
import type { Judge } from "./config.ts";
import { type Check, settled, type Turn } from "./outcome.ts";
import type { Question } from "./questions.ts";
import { byTurn } from "./transcript.ts";

function firstModelCheck(question: Question): CompiledCheck | undefined {
  return [question, ...question.turns ?? []].flatMap(({ checks }) => checks).find(({ criterion }) => criterion);
}

export function hasModelChecks(question: Question): boolean {
  return firstModelCheck(question) !== undefined;
}

/** A check that no judge would be asked could never be decided. */
export function requireJudge(profiles: readonly { file: string; questions: Question[] }[], judge?: Judge): void {
  for (const { file, questions } of judge ? [] : profiles) {
    const question = questions.find(hasModelChecks);
    if (!question) continue;
    const check = `the ${firstModelCheck(question)!.type} check of ${quote(question.id)}`;
    throw new InputError(`${file}: ${check} needs a judge. Add one to the config, or drop --no-judge.`);
  }
}

/** A model check on an answer that the judge has not seen. `earlier` is all that led to the answer. */
export function beforeVote(check: CompiledCheck, earlier: readonly Message[]): Check {
  const type = nameOf(check);
  // Answering without the tools is the model's own doing, and no judge is needed to see it.
  if (check.criterion!.kind === "grounded" && !earlier.some(({ role }) => role === "tool")) {
    return { type, passed: false, reason: `${type}: the model called no tool, so nothing supports its answer` };
  }
  return { type, passed: null, by_judge: true };
}

/** Whether the judge has voted on any of the row's checks, or is to. */
export function hasVotes(row: Row): boolean {
  const checks = [row, ...row.turns ?? []].flatMap(({ checks }) => checks);
  return row.status === "ok" && checks.some(({ by_judge }) => by_judge);
}

/** The row with its votes taken back, to be judged again. */
export function withoutVotes(row: Row): Row {
  if (!hasVotes(row)) return row;
  const reopened = <Part extends Row | Turn>(part: Part): Part => ({
    ...part,
    checks: part.checks.map((one) => one.by_judge ? { type: one.type, passed: null, by_judge: true } : one),
  });
  const open = { ...reopened(row), turns: row.turns?.map(reopened) };
  return { ...open, ...settled(open) };
}

/** The row with the judge's votes. A check that got none says why. Throws what the client throws. */
export async function withVotes(complete: Complete, judge: Judge, question: Question, row: Row): Promise<Row> {
  const voted = async (stored: readonly Check[], wanted: CompiledCheck[], turn: number): Promise<Check[]> => {
    const checks: Check[] = [];
    for (const [index, one] of stored.entries()) {
      const isOpen = one.by_judge && one.passed === null;
      checks.push(isOpen ? await vote(complete, judge, wanted[index], materialOf(row, turn)) : one);
    }
    return checks;
  };
  const turns: Turn[] = [];
  for (const [index, turn] of row.turns?.entries() ?? []) {
    turns.push({ ...turn, checks: await voted(turn.checks, question.turns![index].checks, index) });
  }
  const checks = await voted(row.checks, question.checks, Math.max(0, turns.length - 1));
  return { ...row, ...settled({ ...row, checks, turns: row.turns && turns }) };
}

async function vote(complete: Complete, judge: Judge, check: CompiledCheck, material: Material): Promise<Check> {
  const ruling = await ruleOn(check.criterion!, material, complete, judge.temperature ?? undefined);
  const rulings = new Map([[check.criterion!, ruling]]);
  const [problem] = whyUndecided(material.output, [check], rulings);
  const [failure] = checkerOf([check])(material.output, rulings);
  return { type: nameOf(check), passed: problem ? null : !failure, reason: problem ?? failure, by_judge: true };
}

/** One turn's answer, with the conversation and the tool results up to it. */
function materialOf(row: Row, turn: number): Material {
  const exchanges = (row.turns ?? [row]).slice(0, turn + 1)
    .map(({ question, answer }) => ({ question, answer: answerOf(answer ?? "") ?? "" }));
  const last = exchanges.pop()!;
  const history = exchanges.map(({ question, answer }) => `User: ${question}\n\nAssistant: ${answer}\n\n`).join("");
  // A call's arguments are the model's own words, so they support nothing.
  const context = byTurn(row.transcript).slice(0, turn + 1).flat().filter((message) => message.role === "tool")
    .map(({ name, content, is_error }) => `${name} ${is_error ? "failed" : "returned"}:\n${content}`);
  return { input: history ? `${history}User: ${last.question}` : last.question, context, output: last.answer };
}
