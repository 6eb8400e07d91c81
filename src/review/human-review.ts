import { csvText } from "../base/csv.ts";
import { notify } from "../base/terminal.ts";
import { withOutputs } from "../study/outputs.ts";
import type { Study } from "../study/study.ts";
import { PRECISION_COLUMNS, precisionRows } from "./precision.ts";
import { scenarioAgreement } from "./scenario-agreement.ts";
import { REVIEWS_FOLDER } from "./sheets.ts";

/** Scores the filled sheets. It reads no scenario, template or measurement. */
export function humanReview(study: Study, { named }: { named?: string[] } = {}): Promise<boolean> {
  return withOutputs(study, "human_review", async (write) => {
    const agreement = scenarioAgreement(study);
    const precision = precisionRows(study);
    const outputs = new Map<string, string>();
    if (agreement) outputs.set("human_agreement_metrics.json", `${JSON.stringify(agreement, null, 2)}\n`);
    if (precision.length > 0) outputs.set("finding_precision.csv", csvText(PRECISION_COLUMNS, precision));
    for (const [name, text] of outputs) {
      write(`summary_reports/${name}`, text);
      notify(`human_review: wrote summary_reports/${name}`);
    }
    if (outputs.size === 0 && named?.includes("human_review"))
      notify(`human_review: no filled sheets in ${REVIEWS_FOLDER}/. \`iac-secbench review\` writes blank ones.`);
    return true;
  });
}
