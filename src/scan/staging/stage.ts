import type { SourceFile, Template } from "../../formats/template.ts";
import type { Locate } from "../scan-result.ts";
import { stageArm } from "./arm.ts";
import { stageCloudFormation } from "./cloudformation.ts";
import { stageKubernetes } from "./kubernetes.ts";
import { printDocuments } from "./print.ts";
import { countSuppressions, withoutMarkers } from "./suppressions.ts";
import { stageTerraform } from "./terraform.ts";

/** The normalised copy that a scanner reads, and the way back to the user's file. */
export interface Staged {
  files: SourceFile[];
  locate: Locate;
  suppressions: number;
}

const DOCUMENT_STAGES = { arm: stageArm, cloudformation: stageCloudFormation, kubernetes: stageKubernetes };

export async function stage(template: Template, keepRemoteSources: boolean): Promise<Staged> {
  const { files, locate } =
    template.format === "terraform"
      ? await stageTerraform(template, keepRemoteSources)
      : printDocuments(template, DOCUMENT_STAGES[template.format]);
  return {
    files: files.map(({ path, text }) => ({ path, text: withoutMarkers(text) })),
    locate,
    suppressions: countSuppressions(template),
  };
}
