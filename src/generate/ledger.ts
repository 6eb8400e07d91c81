import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../base/errors.ts";
import { writeAtomic } from "../base/files.ts";
import { assertReadable, FORMAT_VERSION } from "../base/store.ts";
import { sum } from "../stats/descriptive.ts";
import { modelNamed } from "../study/config.ts";
import type { Study } from "../study/study.ts";
import { openBatches } from "./batch-jobs.ts";
import { ASSUMED_MAX_TOKENS, charged, costOf } from "./bill.ts";
import { priceOf } from "./prices.ts";
import type { Usage } from "./providers/provider.ts";

export const GENERATION = "generate";
/** The purpose under which a call is logged that may have been billed and gave no answer. */
export const FAILED = "failed";

interface UsageRow extends Usage {
  model: string;
  scenario_id: string | null;
  purpose: string;
  /** The request's hash. With `answered_at` it names a call, and the logs have each call once. */
  request: string;
  answered_at: string;
  batch: boolean;
  cost_usd: number | null;
  /** Where the vendor gave no counts: the most that the call can have cost. The cap counts this. */
  max_cost_usd?: number;
  [other: string]: unknown;
}

interface Ledger {
  rows(): UsageRow[];
  /** Logs a call, unless it is logged already. */
  record(row: UsageRow): void;
  /** Keeps the log of generation to the replies that a study holds. The rest was paid for, so it moves and stays. */
  refile(isHeld: (row: UsageRow) => boolean | undefined): void;
  /** What is left under the cap, with calls under way and open batches at their dearest. */
  left(): number;
  /** Sets money aside for a call, and returns how to release it. Undefined if the cap does not allow the call. */
  reserve(dollars: number): Promise<(() => void) | undefined>;
}

/** The published log holds generation alone, so that a judge's tokens cannot pass for a model's. */
const LOGS = { generation: "generation_usage.jsonl", other: "other_usage.jsonl" };

function readLog(file: string): UsageRow[] {
  return (existsSync(file) ? readFileSync(file, "utf8") : "").split("\n").flatMap((line) => parsed(file, line) ?? []);
}

function writeLog(file: string, rows: UsageRow[]): void {
  writeAtomic(file, rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
}

export function callOf({ request, answered_at }: Pick<UsageRow, "request" | "answered_at">): string {
  return `${request} ${answered_at}`;
}

function parsed(file: string, line: string): UsageRow | undefined {
  let row: UsageRow | null;
  try {
    row = JSON.parse(line.trim());
  } catch {
    return undefined;
  }
  if (row?.format_version !== undefined) assertReadable(file, row.format_version);
  return row ?? undefined;
}

/** A kill can leave half a line. It goes, and its call is logged again from the store. */
function append(file: string, row: UsageRow, isFirst: boolean): void {
  const text = isFirst && existsSync(file) ? readFileSync(file, "utf8") : "";
  const tail = text.slice(text.lastIndexOf("\n") + 1);
  if (tail) writeAtomic(file, parsed(file, tail) ? `${text}\n` : text.slice(0, -tail.length));
  appendFileSync(file, `${JSON.stringify({ ...row, format_version: FORMAT_VERSION })}\n`);
}

/** What the cap counts. A call that was made before its model had a price is priced now, at its dearest if uncounted. */
function counted({ root, config }: Study, row: UsageRow): number {
  const known = row.cost_usd ?? row.max_cost_usd;
  if (known !== undefined) return known;
  const judge = typeof config.judge === "object" && config.judge.label === row.model ? config.judge : undefined;
  const model = modelNamed(config, row.model) ?? judge;
  const output = row.completion_tokens ?? model?.max_tokens ?? ASSUMED_MAX_TOKENS;
  const input = row.prompt_tokens ?? output;
  const price = model ? priceOf(config, model, input, new Date(row.answered_at)) : (config.prices[row.model] ?? null);
  const cost = charged(costOf(price, input, output), row.batch);
  if (cost !== null) return cost;
  throw new InputError(
    `${root}/study.yaml: max_cost_usd cannot hold, as the earlier calls to ${row.model} have no price. Add to prices, in dollars per million tokens: "${row.model}": { input: 0, output: 0 }`,
  );
}

const ledgers = new WeakMap<Study, Ledger>();

export function ledgerOf(study: Study): Ledger {
  const ledger = ledgers.get(study) ?? openLedger(study);
  ledgers.set(study, ledger);
  return ledger;
}

function openLedger(study: Study): Ledger {
  const generation = join(study.root, LOGS.generation);
  const other = join(study.root, LOGS.other);
  // The rows of a download name no request, and were not paid for here.
  const own = [...readLog(generation), ...readLog(other)].filter(({ request }) => request);
  const rows = new Map(own.map((row) => [callOf(row), row]));
  const appended = new Set<string>();
  const underWay = new Set<{ dollars: number; ended: Promise<void> }>();
  // Added up when the cap first needs it.
  let spent: number | undefined;
  const left = (): number => {
    if (study.config.max_cost_usd === undefined) return Infinity;
    spent ??= sum([...rows.values()].map((row) => counted(study, row)));
    const batches = openBatches(study).map(([, job]) => job.max_cost_usd ?? 0);
    return study.config.max_cost_usd - spent - sum(batches) - sum([...underWay].map(({ dollars }) => dollars));
  };
  return {
    rows: () => [...rows.values()],
    left,
    record(row) {
      if (rows.has(callOf(row))) return;
      const file = row.purpose === GENERATION ? generation : other;
      mkdirSync(study.root, { recursive: true });
      append(file, row, !appended.has(file));
      appended.add(file);
      rows.set(callOf(row), row);
      if (spent !== undefined) spent += counted(study, row);
    },
    refile(isHeld) {
      const move = (from: string, to: string, held: boolean): void => {
        const source = readLog(from);
        const target = readLog(to);
        const moving = new Set(source.filter((row) => row.purpose === GENERATION && isHeld(row) === held));
        if (moving.size === 0) return;
        const present = new Set(target.map(callOf));
        writeLog(to, [...target, ...[...moving].filter((row) => !present.has(callOf(row)))]);
        writeLog(
          from,
          source.filter((row) => !moving.has(row)),
        );
      };
      move(generation, other, false);
      move(other, generation, true);
    },
    async reserve(dollars) {
      if (dollars === 0) return () => {};
      while (dollars > left()) {
        if (underWay.size === 0) return undefined;
        await Promise.race([...underWay].map(({ ended }) => ended));
      }
      let end = (): void => {};
      const call = { dollars, ended: new Promise<void>((resolve) => (end = resolve)) };
      underWay.add(call);
      return () => {
        underWay.delete(call);
        end();
      };
    },
  };
}
