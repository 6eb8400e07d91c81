import { DRAWS, MIN_MATCHED_SHARE, MIN_REFERENCE } from "../../analyze/standardise.ts";
import { PACKAGE_VERSION } from "../../base/files.ts";
import { sum } from "../../stats/descriptive.ts";
import { readLock } from "../../study/lock.ts";
import { STORED_RULES } from "../../study/tables.ts";
import { type Block, heading, table } from "../blocks.ts";
import type { Results } from "../results.ts";
import { count, listed, percent, plural, referenceName, scannerName } from "../words.ts";

/** Names a version only where the scans that count were made with it. */
export function methodsParagraph({ study, contents, facts, references, method, quote }: Results): string {
  const lock = readLock(study.root);
  const scanners = contents.scanners.map((name) => {
    const locked = lock.scanners[name];
    const rules = contents.rules[name];
    if (rules === STORED_RULES) return `${scannerName(name)} (stored reports, of unknown version)`;
    if (!locked) return `${scannerName(name)} (rules ${rules})`;
    return `${scannerName(name)} ${locked.version} (rule fingerprint ${locked.fingerprint.slice(0, 12)})`;
  });
  const { attempts } = facts;
  const scenarios = quote("study/scenarios", count(attempts.scenarios));
  const people = references.map((name) => {
    const size = sum(
      facts.referenceSizes.filter((reference) => reference.name === name).map(({ artifacts }) => artifacts),
    );
    return `${referenceName(name)} (${plural(quote(`study/${name}/artifacts`, count(size)), "artifact")})`;
  });
  const validators = attempts.validators.toSorted();
  const scanned = [
    `Findings came from ${listed(scanners)}; a ratio uses only the scanners that ran on both sides with the same rules.`,
    `They were merged into issues, one for each resource and security control, by the control catalogue ${lock.catalogue}.`,
    "A serious flaw is an issue of high or critical severity that the prompt did not ask for; an answer has at most one for each kind of component and category.",
    !contents.hasDetails &&
      "Some KICS scans were stored without details, such as which port is open, so no author's details were used, and an open database port may not count as serious.",
    "An attempt passes if it is valid, meets the scenario's requirements and has no serious flaw; a test that could not be put to every model is put to none. Models are ranked by the share of scenarios that they are known to pass, and compared in pairs with Holm's correction.",
    contents.housekeeping
      ? "Housekeeping controls, of informational severity, count only in the ratios of all issues."
      : "Housekeeping controls, of informational severity, were left out.",
    "Code that was truncated, did not parse or was not examined was left unscored and never counted as clean.",
  ];
  const compared = [
    `The human code was ${listed(people)}.`,
    references.includes("answers") &&
      "Against people's answers, the ratio of serious flaws divides the two sides' totals over the scenarios that both answered, with repeats averaged. A required kind that either side did not build is left out on both.",
    references.some((name) => name !== "answers") &&
      "Against a corpus, a model's serious flaws are divided by those expected at people's rate for the same kinds of component.",
    "Ratios of flaws have 95% score intervals, with families of related artifacts as the unit.",
    `The ratio of issues on the same types divides a model's issues by those expected from people's mean issues per resource of the same types. A type needs ${quote("method/min_reference", MIN_REFERENCE)} human resources, and a ratio that matches under ${quote("method/min_matched", percent(MIN_MATCHED_SHARE))} of a model's resources is refused.`,
    references.includes("answers") && "Issues per task are compared on the scenarios that both sides answered.",
    `The 95% intervals of the ratios of issues come from ${quote("method/draws", count(DRAWS))} bootstrap draws (seed ${quote("method/seed", study.config.seed)}) over families of related artifacts on both sides; in the sensitivity analysis they come from the jackknife. No interval is adjusted for multiple comparisons.`,
    method === "published" &&
      "The headline is the estimator of GenIaC-SecBench: summed findings per resource, averaged over files within size strata. It counts a failed scan as clean and has no interval.",
  ];
  return [
    `We analysed ${plural(quote("study/attempts", count(attempts.total)), "attempt")} of ${plural(quote("study/models", contents.models.length), "model")} at ${plural(scenarios, "scenario")} with iac-secbench ${PACKAGE_VERSION}.`,
    ...(scanners.length > 0 ? scanned : ["Nothing was scanned."]),
    validators.length > 0 ? `Validity was decided by ${listed(validators)}.` : "The models' code was not validated.",
    ...(scanners.length > 0 && people.length > 0 ? compared : []),
  ]
    .filter(Boolean)
    .join(" ");
}

export function method(results: Results): Block[] {
  return [heading("Method"), methodsParagraph(results)];
}

export function credits(results: Results): Block[] {
  const { hasIacEval, hasShippedReplies, humanSources } = results.facts;
  const items = [
    "The published method and its figures follow GenIaC-SecBench (Animesh Shaw, 2026; data CC-BY-4.0, code MIT).",
    hasIacEval &&
      "Scenarios named iac-eval-, and people's answers to them, are from IaC-Eval (Kon et al., NeurIPS 2024; reported as CC-BY-4.0). The answers were written to work, not to be secure, and help from a model cannot be excluded.",
    hasShippedReplies &&
      "The example study's model replies are from MFAaaaaaa/IaCForge on GitHub, at commit 151b7eca4fa2 (MIT).",
  ];
  return [
    heading("Sources"),
    { kind: "list", items: items.filter((item): item is string => !!item) },
    ...table(
      "sources",
      "The human corpora.",
      results.sources.filter(({ name }) => humanSources.includes(name)),
      ({ name }) => name,
      [
        ["name", "Source", ({ name }) => name],
        // An address may hold a user name and a token.
        [
          "repository",
          "Repository",
          ({ repository }) => repository?.replace(/^\w+:\/\/([^/]*@)?/, "") ?? "not recorded",
        ],
        ["commit", "Commit", ({ commit }) => commit?.slice(0, 12) ?? "not recorded"],
        ["licence", "Licence", ({ licence }) => licence ?? "not recorded"],
        ["kind", "Kind", ({ kind }) => kind ?? "not recorded"],
        ["references", "In", ({ references }) => references.join(", ")],
      ],
    ),
  ];
}
