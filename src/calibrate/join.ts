import { groupBy, itemAt, lookUp, sortedBy } from "../base/collections.ts";
import { type Finding, isFailure, type Run } from "./detector.ts";
import type { Row } from "./truth.ts";

/** CodeSecBench's tolerance, in lines. */
const NEAR = 5;

export interface Joined {
  /** For each row, in order: was it flagged? Null where the detector gave no verdict. */
  flagged: (boolean | null)[];
  /** Findings of which the truth says nothing. */
  uncovered: { unit: string; finding: Finding }[];
}

/** A row that labels lines. */
interface Span {
  row: Row;
  start: number;
  end: number;
  /** The furthest end of this span and all that start before it. It never falls, so it can be searched. */
  reach: number;
}

/** Ordered by their start. */
function spansOf(rows: Row[]): Span[] {
  const unordered = rows.flatMap((row) => {
    if (!row.lines) return [];
    const [start, end] = row.lines;
    return [{ row, start, end }];
  });
  let reach = 0;
  return sortedBy(unordered, ({ start }) => start).map((span) => {
    reach = Math.max(reach, span.end);
    return { ...span, reach };
  });
}

function rowsNear(spans: Span[], [start, end]: [number, number]): Row[] {
  let first = 0;
  let beyond = spans.length;
  while (first < beyond) {
    const middle = Math.floor((first + beyond) / 2);
    if (itemAt(spans, middle).reach + NEAR < start) first = middle + 1;
    else beyond = middle;
  }
  const rows: Row[] = [];
  for (let index = first; index < spans.length; index++) {
    const span = itemAt(spans, index);
    if (span.start - NEAR > end) break;
    if (start <= span.end + NEAR) rows.push(span.row);
  }
  return rows;
}

/** Returns a function that gives the rows at a finding's place. */
function indexOf(rows: Row[]): (finding: Finding) => Row[] {
  const wholeCase = rows.filter(({ file }) => file === null);
  const files = new Map<string | null, { wholeFile: Row[]; spans: Span[] }>();
  for (const [file, own] of groupBy(rows, ({ file }) => file)) {
    files.set(file, { wholeFile: own.filter(({ lines }) => !lines), spans: spansOf(own) });
  }
  return ({ file, lines }) => {
    const index = file === null ? undefined : files.get(file);
    if (!index) return wholeCase;
    return [...wholeCase, ...index.wholeFile, ...(lines ? rowsNear(index.spans, lines) : [])];
  };
}

export function joined(rows: Row[], { verdicts }: Run, agrees: (finding: Finding, row: Row) => boolean): Joined {
  const flagged = new Set<Row>();
  const scored = new Set<string>();
  const uncovered: Joined["uncovered"] = [];
  for (const [unit, own] of groupBy(rows, (row) => row.unit)) {
    const verdict = lookUp(verdicts, unit);
    if (isFailure(verdict)) continue;
    scored.add(unit);
    const rowsAt = indexOf(own);
    for (const finding of verdict) {
      const hit = rowsAt(finding).filter((row) => row.safe_from_all || agrees(finding, row));
      // A finding that credits a flaw is no false alarm on the near miss beside it.
      const credits = hit.some(({ label }) => label === "vulnerable");
      for (const row of hit) if (!(credits && row.label === "safe")) flagged.add(row);
      if (hit.length === 0) uncovered.push({ unit, finding });
    }
  }
  return { flagged: rows.map((row) => (scored.has(row.unit) ? flagged.has(row) : null)), uncovered };
}
