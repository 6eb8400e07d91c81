import type { Format } from "../formats/template.ts";
import type { Program } from "../tools/confine.ts";

export const SCANNER_NAMES = ["checkov", "trivy", "kics"] as const;
export type ScannerName = (typeof SCANNER_NAMES)[number];

/** An installed scanner that has passed its self-test. */
export interface Tool extends Program {
  name: ScannerName;
  version: string;
  /** A hash of its rules, equal on every runner and platform. */
  fingerprint: string;
}

/** A place in a scanned file. The path is relative to the artifact's folder. */
export interface Place {
  file: string | null;
  line: number | null;
}

/** One failed rule as a scanner reports it. */
export interface RawFinding extends Place {
  rule_id: string;
  title: string;
  /** The scanner's own, upper case. */
  severity: string | null;
  /** Tells the dangerous findings of a rule from its harmless ones (see details.ts). */
  detail?: string;
}

export type RawScan =
  | {
      state: "done";
      /** The scanner's report for this artifact alone, in a shape that `Scanner.read` takes. */
      report: object;
      /** A place inside each resource that was examined, or `all` when the scanner can prove only whole files. */
      examined: Place[] | "all";
    }
  /** The input makes the scanner fail, so trying again is useless. */
  | { state: "rejected"; reason: string }
  /** A time-out or a fault of the machine: a later run tries again. */
  | { state: "interrupted"; reason: string };

/** Artifacts of one format, each staged in `<workspace>/in/src/<id>/`. */
export interface Batch {
  workspace: string;
  format: Format;
  /** The staged file names of each artifact, by id. */
  artifacts: Map<string, string[]>;
  /** The limit for one artifact. */
  timeoutSeconds: number;
}

export interface Scanner {
  name: ScannerName;
  /** The pinned version. */
  version: string;
  /** The makers' image, and the program to run in it. */
  image: { reference: string; command: string };
  /** Artifacts per process: large enough to hide start-up, small enough to keep memory flat. */
  batchSize: number;
  /** Does it leave remote modules alone? If not, their sources are removed from its staged copy. */
  keepsRemoteSources: boolean;
  /** Set if it passes over `.tfvars` files. Its staged copy then has their values as defaults. */
  ignoresValues?: true;
  /** For each format, rules that the self-test's sample must fail. */
  knownAnswers: Record<Format, string[]>;
  /** Installs the pinned version in `prefix`, so that `<prefix>/bin/<name>` exists. */
  install(prefix: string): Promise<void>;
  /** How to run the executable at this path in a sandbox. */
  native(path: string): Promise<Program>;
  identify(program: Program): Promise<Pick<Tool, "version" | "fingerprint">>;
  /**
   * Calls `done` for each artifact whose result is certain to equal that of a scan of it alone. The caller scans the
   * rest again in smaller batches, so a batch of one must always get an answer.
   */
  scan(tool: Tool, batch: Batch, done: (id: string, scan: RawScan) => void): Promise<void>;
  /** The findings in one of our reports, a native one, or one stored by the published pipeline. Throws on any other. */
  read(report: unknown): RawFinding[];
}
