import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import type { JobQueue } from "../queue/coordinator.ts";
import { type Config, readConfig } from "./config.ts";

export interface Study {
  root: string;
  config: Config;
  /** The folder of the result store. */
  store: string;
  /** Set when its jobs run on other machines. */
  queue?: JobQueue;
}

const MARKS = ["study.yaml", "prompts", "generated", "human_reference", "human_reference_dataset", "human_reviews"];

export function isStudy(folder: string): boolean {
  return MARKS.some((name) => existsSync(join(folder, name)));
}

export function openStudy(folder: string): Study {
  const root = resolve(folder);
  if (!isStudy(root)) {
    throw new InputError(`${root}: not a study. Name one with --study, or make one with \`iac-secbench init DIR\`.`);
  }
  return studyAt(root);
}

/** For commands that may start a study in an empty folder. */
export function studyAt(folder: string): Study {
  const root = resolve(folder);
  return { root, config: readConfig(join(root, "study.yaml")), store: join(root, ".store") };
}
