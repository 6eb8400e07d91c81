import { distinct, groupBy, sortedBy } from "../../../base/collections.ts";
import { scannersIn } from "../../../database/scanner-sets.ts";
import type { SourceFile } from "../../../formats/template.ts";
import type { PageArtifact, PageIssue, Text } from "../payload.ts";
import { type Child, h, on } from "./dom.ts";
import { leftOutBlocks } from "./left-out.ts";
import type { Context } from "./place.ts";
import { STATES, severityOrder, severityTag, stateBadge, stateOf } from "./states.ts";
import { listed, plural, properName } from "./words.ts";

/** One artifact: its state, and its issues on their lines or, without the text, under their resources. */
export function pane(context: Context, artifact: PageArtifact, name: string, text: Text): HTMLElement {
  const { numbers, place } = context;
  const seen = numbers.seen(artifact);
  const state = stateOf(artifact, numbers);
  const issues = sortedBy([...(seen?.issues ?? []), ...(seen?.requested ?? [])], ({ control }) =>
    severityOrder(control),
  );
  const finding = (issue: PageIssue, where?: string): HTMLElement =>
    h(
      issue.control.id === place.control ? "li.finding.chosen" : "li.finding",
      { tabindex: "-1" },
      severityTag(issue.control),
      h(
        "span",
        null,
        // A title states the requirement, which alone would read as praise.
        h("b", null, "Fails: "),
        issue.control.title,
        seen?.requested.includes(issue) && h("em", null, " The prompt asked for this, so it is not counted."),
        " ",
        h(
          "small",
          null,
          [where, listed(scannersIn(issue.reported_by).filter((one) => numbers.view.scanners.includes(one)))]
            .filter(Boolean)
            .join(" · "),
        ),
      ),
    );
  const body = text.files?.length
    ? code(artifact, text.files, issues, finding)
    : resourceList(context, artifact, issues, finding);
  const element = h(
    "section.pane",
    { "aria-label": name },
    h("h2", null, name, stateBadge(artifact, numbers)),
    h(
      "header",
      null,
      h("p", null, facts(artifact).join(" · ")),
      !artifact.scenario_id &&
        h(
          "p",
          null,
          `${artifact.artifact_id.replace("human/", "")} has similar resource types, but is no answer to this scenario.`,
        ),
      state !== "issues" && h("p", null, STATES[state].meaning),
      remarks(context, artifact, text).map((remark) => h("p", null, remark)),
    ),
    body,
    leftOutBlocks(text),
    text.reply !== undefined &&
      h("details", { open: !text.files }, h("summary", null, "The model's whole reply"), h("pre", null, text.reply)),
  );
  const target = element.querySelector<HTMLElement>(".chosen") ?? element.querySelector<HTMLElement>(".code .finding");
  const label = `Go to the ${target?.matches(".chosen") ? "marked" : "first"} issue`;
  if (target)
    element.querySelector("header")?.append(on(h("button", { type: "button" }, label), "click", () => target.focus()));
  return element;
}

function facts({ format, declared, valid, status, unmet }: PageArtifact): string[] {
  return [
    format && properName(format),
    declared !== null && plural(declared, "resource"),
    status === "ok" && (valid === null ? "not validated" : valid ? "valid" : "fails validation"),
    unmet && (unmet.length === 0 ? "meets the requirements" : `does not meet: ${unmet.join(", ")}`),
  ].filter((fact): fact is string => Boolean(fact));
}

function remarks({ numbers }: Context, artifact: PageArtifact, text: Text): string[] {
  const seen = numbers.seen(artifact);
  const scans = numbers.view.scanners.flatMap((name) => {
    const scan = artifact.scans[name];
    if (artifact.status !== "ok" || scan?.status === "ok") return [];
    if (scan?.status === "partial") return `${properName(name)} did not examine ${scan.unexamined.join(", ")}.`;
    return `${properName(name)}: ${(scan?.status ?? "not_run").replace("_", " ")}${scan?.reason ? ` (${scan.reason})` : ""}.`;
  });
  const hidden = seen ? artifact.issues.length - seen.issues.length - seen.requested.length : 0;
  return [
    artifact.reason,
    ...scans,
    hidden > 0 && `Not shown or counted: ${plural(hidden, "issue")} outside the filters or the examined resources.`,
    text.isChanged && "Its files have changed since they were measured, so they are not shown. Run --phase scan.",
  ].filter((remark): remark is string => Boolean(remark));
}

type Finding = (issue: PageIssue, where?: string) => HTMLElement;

function code(artifact: PageArtifact, files: SourceFile[], issues: PageIssue[], finding: Finding): Child {
  const unplaced = new Set(issues);
  const listing = ({ path, text }: SourceFile): Child => {
    const byLine = groupBy(
      issues.filter(({ file }) => file === path),
      ({ line }) => line,
    );
    const lines = text
      .replace(/\n$/, "")
      .split("\n")
      .map((line, index) => {
        const here = byLine.get(index + 1) ?? [];
        for (const issue of here) unplaced.delete(issue);
        // A finding on a data block is an issue of each resource that uses it.
        const hasSeveral = distinct(here.map(({ resource }) => resource)).length > 1;
        return [
          h(
            here.length > 0 ? "div.line.flagged" : "div.line",
            { "data-line": String(index + 1) },
            h("code", null, line),
          ),
          here.length > 0 &&
            h(
              "ul",
              null,
              here.map((issue) => finding(issue, hasSeveral ? issue.resource : undefined)),
            ),
        ];
      });
    return [(files.length > 1 || !artifact.scenario_id) && h("h3", null, path), h("div.code", null, lines)];
  };
  const listings = files.map(listing);
  return [
    unplaced.size > 0 && [
      h("h3", null, "On no particular line"),
      h(
        "ul",
        null,
        [...unplaced].map((issue) => finding(issue, issue.resource)),
      ),
    ],
    listings,
  ];
}

function resourceList({ numbers }: Context, artifact: PageArtifact, issues: PageIssue[], finding: Finding): Child {
  const examined = new Set(numbers.seen(artifact)?.resources.map(({ address }) => address));
  const byResource = groupBy(issues, ({ resource }) => resource);
  const addresses = distinct([...artifact.resources.map(({ address }) => address), ...byResource.keys()]);
  return addresses.map((address) => {
    const own = byResource.get(address);
    const none = examined.has(address) ? "no issue in view" : "not examined";
    return [
      h("h3", null, address, !own && h(examined.has(address) ? "small" : "small.unknown", null, none)),
      own &&
        h(
          "ul",
          null,
          own.map((issue) => finding(issue, [issue.file, issue.line].filter(Boolean).join(":"))),
        ),
    ];
  });
}
