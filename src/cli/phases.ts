import { InputError } from "../base/errors.ts";
import { notify, print } from "../base/terminal.ts";
import type { ScannerName } from "../scan/scanner.ts";
import { withClaim } from "../study/claim.ts";
import type { Study } from "../study/study.ts";

interface PhaseOptions {
  method: "corrected" | "published";
  models?: string[];
  scanners?: ScannerName[];
  jobs?: number;
  dryRun?: boolean;
  relock?: boolean;
  batch?: boolean;
  /** The URL of a queue. */
  queue?: string;
  /** The phases that were named, as opposed to reached through `all` or `analyze`. */
  named?: string[];
}

/** Returns false if work remains that a rerun may finish. Each phase loads its own code, to keep start-up short. */
type Phase = (study: Study, options: PhaseOptions) => Promise<boolean>;

async function ensureCurrent(study: Study): Promise<void> {
  await (await import("../measure/current.ts")).ensureCurrent(study);
}

/** In the order in which they run. */
const PHASES: Record<string, Phase> = {
  generate: async (study, options) => (await import("../generate/generate.ts")).generate(study, options),
  async extract(study, options) {
    (await import("../generate/extract-again.ts")).extractAgain(study, options);
    return true;
  },
  validate: async (study, options) => (await import("../validate/validate.ts")).validate(study, options),
  async scan(study, options) {
    const { wanted, scanned, interrupted } = await (await import("../measure/scan-study.ts")).scanStudy(study, options);
    print(
      options.dryRun ? `scan: up to ${wanted} scans to run` : `scan: ${scanned} scans run, ${wanted - scanned} reused`,
    );
    if (interrupted > 0)
      notify(
        `${interrupted} scans timed out or were stopped. A rerun tries them again; scan_timeout in study.yaml sets the limit.`,
      );
    return interrupted === 0;
  },
  async structural(study) {
    await (await import("../measure/structural.ts")).structural(study);
    await ensureCurrent(study);
    return true;
  },
  judge: async (study, options) => (await import("../review/judge.ts")).judge(study, options),
  async statistics(study, options) {
    await ensureCurrent(study);
    const { whileRebuilding } = await import("../study/summaries.ts");
    const estimates = await whileRebuilding(study, async () => {
      const corrected = await (await import("../analyze/statistics.ts")).statistics(study, options);
      await (await import("../published/published.ts")).published(study, options);
      return corrected;
    });
    const { headline, publishedHeadline } = await import("./headline.ts");
    const { leaderboard } = await import("../report/leaderboard.ts");
    print(options.method === "published" ? publishedHeadline(estimates) : headline(leaderboard(study)));
    return true;
  },
  human_review: async (study, options) => (await import("../review/human-review.ts")).humanReview(study, options),
  async report(study, options) {
    const { assertFinished, assertSummariesCurrent } = await import("../study/summaries.ts");
    assertFinished(study);
    await ensureCurrent(study);
    assertSummariesCurrent(study);
    return (await import("../report/report.ts")).report(study, options);
  },
};

export const PHASE_NAMES: string[] = Object.keys(PHASES);
export const PHASE_GROUPS: Record<string, string[]> = {
  analyze: ["structural", "statistics", "human_review", "report"],
  all: PHASE_NAMES,
};
const COSTLY = ["generate", "validate", "scan", "judge"];

export async function runPhases(study: Study, asked: string[], options: PhaseOptions): Promise<boolean> {
  const { withQueue } = await import("../study/queued.ts");
  return withClaim(study, options.dryRun ? "reader" : "writer", () =>
    withQueue(study, options.queue, (queued) => runClaimed(queued, asked, options)),
  );
}

async function runClaimed(study: Study, asked: string[], options: PhaseOptions): Promise<boolean> {
  const names = asked
    .flatMap((name) => PHASE_GROUPS[name] ?? name)
    .filter((name) => !options.dryRun || COSTLY.includes(name));
  if (options.models) await assertKnownModels(study, options.models);
  // A missing scanner must show before anything is paid for, or extracted again.
  if (names.includes("scan") && !options.dryRun) {
    await (await import("../study/queued.ts")).toolsOf(
      study,
      options.scanners ?? study.config.scanners,
      options.relock,
    );
    names.push("extract");
  }
  if (names.includes("statistics") && !names.includes("extract"))
    (await import("../generate/extract-again.ts")).warnOfOutdated(study);
  let isDone = true;
  for (const [name, phase] of Object.entries(PHASES)) {
    if (!names.includes(name)) continue;
    isDone = (await phase(study, { ...options, named: asked })) && isDone;
  }
  return isDone;
}

async function assertKnownModels(study: Study, labels: string[]): Promise<void> {
  const known = (await import("../study/authors.ts")).modelLabels(study);
  const unknown = labels.find((label) => !known.has(label));
  if (unknown !== undefined)
    throw new InputError(`--model: the study has no model "${unknown}". It has: ${[...known].join(", ") || "none"}.`);
}
