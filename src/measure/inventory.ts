import { existsSync, readdirSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { groupBy, sortedBy } from "../base/collections.ts";
import { InputError } from "../base/errors.ts";
import { entriesOf, readText } from "../base/files.ts";
import { answerIn, readArtifact } from "../formats/read-artifact.ts";
import type { SourceFile } from "../formats/template.ts";
import { attemptId, listAttempts, REPLY_FILE, readReply } from "../study/attempts.ts";
import { DATASET_FOLDER } from "../study/download.ts";
import { requestIn } from "../study/request.ts";
import type { Scenario } from "../study/scenarios.ts";
import { readSources } from "../study/sources.ts";
import type { Study } from "../study/study.ts";
import type { ArtifactStatus, Identity } from "../study/tables.ts";

/** An artifact as the study's folders show it now. */
export interface Listed {
  identity: Identity;
  /** Reads its files. Absent when there are none here. */
  files?: () => SourceFile[];
  /** Why a model's attempt has no file. */
  outcome?: ArtifactStatus;
  /** The artifact that this one repeats. */
  copyOf?: string;
  /** The model that the vendor says answered. */
  version?: string;
}

/** `structural` fills these in from the request that an artifact answered. */
const UNJUDGED = { asked_format: null, breaks: [] };
const NO_SCENARIO = { set: null, scenario_id: null, wording: null, sample: null, ...UNJUDGED };

/** The files of an attempt that is not wanted are not opened. */
export function inventory(
  study: Study,
  scenarios: Map<string, Scenario>,
  isWanted: (artifact_id: string) => boolean = () => true,
): Listed[] {
  const answerAt = (folder: string): { path: string } & Pick<Listed, "files"> => {
    const answer = answerIn(join(study.root, folder), REPLY_FILE);
    return { path: answer?.paths.length === 1 ? `${folder}/${answer.paths[0]}` : folder, files: answer?.read };
  };
  const attemptNames = listAttempts(study).filter((attemptName) => isWanted(attemptId(attemptName)));
  const generated = attemptNames.map((attemptName): Listed => {
    const { model, ...place } = attemptName;
    if (attemptName.set === "human")
      throw new InputError(`${join(study.root, "generated/human")}: "human" cannot name a set. Rename the folder.`);
    const reply = readReply(study, attemptName);
    const { path, files } = answerAt(`generated/${attemptId(attemptName)}`);
    const identity: Identity = {
      artifact_id: attemptId(attemptName),
      origin: "model",
      author: model,
      references: [],
      ...place,
      ...UNJUDGED,
      path,
      source_valid: reply?.source_valid,
      request: requestIn(reply),
    };
    const version = reply?.model_version || undefined;
    return reply && reply.status !== "ok" ? { identity, version, outcome: reply.status } : { identity, version, files };
  });
  const sets = new Map(generated.map(({ identity }) => [identity.scenario_id, identity.set]));
  const answers = entriesOf(join(study.root, "human_reference/answers"), "folder").map((id): Listed => {
    const { path, files } = answerAt(`human_reference/answers/${id}`);
    const place = {
      set: scenarios.get(id)?.set ?? sets.get(id) ?? null,
      scenario_id: id,
      wording: "default",
      sample: 1,
    } as const;
    return {
      identity: {
        artifact_id: `human/answers/${id}`,
        origin: "human",
        author: "answers",
        references: ["answers"],
        ...place,
        ...UNJUDGED,
        path,
      },
      files,
    };
  });
  const all = [...generated, ...answers, ...corpusUnits(study), ...datasetUnits(study)];
  return all.filter(({ identity }) => isWanted(identity.artifact_id));
}

/** The attempts that another model answered than most of their label's. Release 0.1.0 let them in. */
export function fromOtherVersions(listed: Listed[]): Listed[] {
  const named = listed.filter(({ version }) => version !== undefined);
  return [...groupBy(named, ({ identity }) => identity.author).values()].flatMap((entries) => {
    const byVersion = [...groupBy(entries, ({ version }) => version).values()];
    return sortedBy(byVersion, ({ length }) => -length)
      .slice(1)
      .flat();
  });
}

function corpusUnits({ root }: Study): Listed[] {
  return readSources(root).flatMap(({ name, references, units, copies = {} }) => {
    const folders = new Set(units.map((unit) => join(root, "human_reference", name, unit)));
    return units.map((unit): Listed => {
      const path = `human_reference/${name}/${unit}`;
      const copied = Object.hasOwn(copies, unit);
      const own = references.filter((reference) => !(copied && reference === "baseline"));
      return {
        identity: {
          artifact_id: `human/${name}/${unit}`,
          origin: "human",
          author: name,
          references: own,
          ...NO_SCENARIO,
          path,
        },
        // A module that is a unit of its own must not count again inside its caller.
        files: existsSync(join(root, path))
          ? () => readArtifact(join(root, path), (folder) => folders.has(folder))
          : undefined,
        copyOf: copied ? `human/${name}/${copies[unit]}` : undefined,
      };
    });
  });
}

const CANDIDATE = /AWSTemplateFormatVersion|"Resources"|Resources:|apiVersion:|"apiVersion"/;

/** The files that the published method considers. Its counter drops some of them later. */
function datasetUnits({ root }: Study): Listed[] {
  const folder = join(root, DATASET_FOLDER);
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter(
      (file) => file.endsWith(".tf") || (/\.(ya?ml|json)$/.test(file) && CANDIDATE.test(readText(file).slice(0, 2000))),
    )
    .map((file) => {
      const unit = relative(folder, file).replaceAll(sep, "/");
      const whose = {
        origin: "human",
        author: `dataset/${unit.split("/")[0]}`,
        references: ["paper"],
      } satisfies Partial<Identity>;
      return {
        identity: { artifact_id: `human/dataset/${unit}`, ...whose, ...NO_SCENARIO, path: `${DATASET_FOLDER}/${unit}` },
        files: () => readArtifact(file),
      };
    });
}
