import { appendFileSync, cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { statistics } from "../../src/analyze/statistics.ts";
import { COMPARISONS, readTable, SERIOUS_CATEGORIES, SERIOUS_CONTROLS } from "../../src/analyze/tables.ts";
import { withDatabase } from "../../src/database/database.ts";
import { explorerPage } from "../../src/report/explorer/page.ts";
import { leaderboard, opening } from "../../src/report/leaderboard.ts";
import { shownRank, shownRatio, shownShare } from "../../src/report/words.ts";
import { need } from "../support/tools.ts";
import { executablePath, launch, settled } from "./explorer-browser.ts";
import { FATES, MARKUP, madeUpStudy } from "./explorer-study.ts";

const full = madeUpStudy(2, { hasText: true });
const bare = madeUpStudy(2);
const large = madeUpStudy(2);
const query = (statement, parameters) => withDatabase(full, {}, ({ sql }) => sql.all(statement, parameters));
const issuesOf = (id) => query("FROM measured.issues WHERE artifact_id = $1", [id]);
let html: string;

beforeAll(async () => {
  await statistics(full);
  for (const { root } of [bare, large])
    cpSync(join(full.root, "summary_reports"), join(root, "summary_reports"), { recursive: true });
  appendFileSync(join(full.root, "generated/simple/alpha/s11/main.tf"), "# edited after the scan\n");
  html = await explorerPage(full);
  writeFileSync(join(full.root, "report.html"), html);
  writeFileSync(join(bare.root, "report.html"), await explorerPage(bare));
  writeFileSync(join(large.root, "report.html"), await explorerPage(large, {}, { whole: 100, sampled: 40 }));
});

it("has the same bytes on every rebuild", async () => {
  expect(await explorerPage(full)).toBe(html);
});

it("holds no code of Node or the database", () => {
  const script = html.slice(html.lastIndexOf("<script>"));
  expect(script).not.toMatch(/node:|duckdb|SELECT |measured\./);
});

describe.runIf(need("Chromium", executablePath))("in Chromium", () => {
  let browser: Browser;
  let page: Page;
  const faults = [];
  const text = (selector) => page.locator(selector).first().textContent();
  const focused = () => page.evaluate(() => document.activeElement.id || document.activeElement.textContent);
  const open = async (hash, study = full) => {
    await page.goto(`${pathToFileURL(join(study.root, "report.html"))}#${hash}`);
    await settled(page);
  };
  const press = async (key) => {
    await page.keyboard.press(key);
    await settled(page);
  };

  beforeAll(async () => {
    browser = await launch();
    page = await browser.newPage({ offline: true });
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => faults.push(message.text()));
    page.on("request", (request) => /^(file:.*report\.html|data:)/.test(request.url()) || faults.push(request.url()));
  });
  afterEach(() => expect(faults.splice(0)).toEqual([]));
  afterAll(() => browser.close());

  /** The texts of these elements, without their notes. */
  const cells = (selector) =>
    page.locator(selector).evaluateAll((all) =>
      all.map((element) => {
        const copy = element.cloneNode(true);
        for (const note of copy.querySelectorAll("small")) note.remove();
        return copy.textContent.trim();
      }),
    );
  const ofAlpha = (table) =>
    readTable(full, table).filter(({ subject, reference }) => subject === "alpha" && reference === "answers");
  const pooled = (name) =>
    ofAlpha(COMPARISONS).find(({ measure, set, format }) => measure === name && set === "all" && format === "all");

  it("opens with the words and the leaderboard of the other outputs, and with no other ratio", async () => {
    await open("");
    const board = leaderboard(full);
    expect(await text(".answer")).toBe(opening(board).answer.join(" "));
    expect(await text(".terms")).toBe(opening(board).terms.join(" "));
    expect(await cells(".models tbody th")).toEqual(["beta", "alpha", "Human answers"]);
    expect(await cells(".ratio, .rank")).toEqual([
      ...board.models.flatMap(({ flaws, pass, rank }) => [
        shownRatio(flaws).text,
        shownShare(pass).text,
        shownRank(rank),
      ]),
      shownShare(board.people).text,
    ]);
  });

  it("recomputes the ratio and its interval under a filter, and says what it has not filtered", async () => {
    await open("");
    const unfiltered = await cells(".models .ratio");
    await page.getByLabel("Issues listed").selectOption("critical");
    await settled(page);
    expect(await cells(".models .ratio")).toEqual(unfiltered);
    await page.getByLabel("Cloud").selectOption("aws");
    await settled(page);
    const [flaws, pass] = await cells(".models .ratio");
    expect(flaws).toMatch(/^[\d.]+ \[[\d.]+, [\d.]+\] recomputed$/);
    expect(pass).toBe(unfiltered[1]);
    expect(await text(".models thead")).toContain("Pass rate, without filters");
    expect(await page.locator(".answer, .plot .band").count()).toBe(0);
    await open("reference=paper&scanner=trivy");
    expect(await text(".ratio")).toMatch(/^no ratio/);
    expect(await text("main")).toContain("not both scanned with trivy");
  });

  it("takes a model's flaws apart, and marks only the clear controls", async () => {
    await open("model=alpha");
    const texts = (rows) => rows.map((row) => shownRatio(row).text);
    expect((await cells(".categories .ratio")).sort()).toEqual(texts(ofAlpha(SERIOUS_CATEGORIES)).sort());
    expect(await cells(".critical .ratio")).toEqual(texts([pooled("critical_flaws")]));
    const controls = ofAlpha(SERIOUS_CONTROLS);
    expect(await cells(".serious .ratio")).toEqual(texts(controls));
    const [planted] = controls;
    const clear = controls.filter(({ p_holm }) => p_holm !== null && p_holm < 0.05);
    expect(clear).toContain(planted);
    expect(clear.length).toBeLessThan(controls.length);
    expect(await cells(".serious th:has(.clear)")).toEqual(clear.map(({ title }) => `${title} ▲ Clearly more`));
    await open(`model=alpha&control=${planted.control}`);
    expect((await cells(".summary .ratio")).at(-1)).toMatch(/^no ratio \[[\d.]+, ∞\]$/);
  });

  it("keeps the older measures in a folded appendix, which stays as the reader left it", async () => {
    await open("model=alpha");
    expect(await page.locator(".older, .controls").count()).toBe(0);
    await page.getByText("Appendix").press("Enter");
    const names = ["observed_expected", "issues_per_task", "security_observed_expected", "security_issues_per_task"];
    const stored = names.map((name) => shownRatio(pooled(name)).text);
    expect(await cells(".older .ratio")).toEqual(stored);
    await open("model=alpha&severity=security_");
    expect(await cells(".older .ratio")).toEqual(stored.slice(2));
    expect(await page.locator(".warning").count()).toBe(0);
    await page.getByText("Appendix").click();
    await open("model=beta");
    expect(await page.locator(".older").count()).toBe(0);
    await open("model=beta&sort=below");
    expect(await page.locator(".controls").isVisible()).toBe(true);
    await page.getByText("Appendix").click();
  });

  it("leads by keyboard from a model to its code, and back to where the reader was", async () => {
    await open("");
    await page.getByLabel("Scanner").focus();
    await press("ArrowDown");
    expect(await focused()).toBe("scanner");
    const followed = [];
    for (const heading of [/^beta$/, /^Control: /, /^Scenario s/]) {
      while (!(await page.evaluate(() => document.activeElement.matches("tbody a")))) await page.keyboard.press("Tab");
      followed.push(await focused());
      await press("Enter");
      expect(await focused()).toMatch(heading);
    }
    const view = await text("main");
    await page.reload();
    await settled(page);
    expect([await text("main"), await page.getByLabel("Scanner").inputValue()]).toEqual([view, "checkov"]);
    await page.getByRole("button", { name: "Go to the marked issue" }).first().press("Enter");
    expect(await focused()).toContain(followed[1]);
    for (const link of followed.reverse()) {
      await page.goBack();
      await settled(page);
      expect(await focused()).toBe(link);
    }
  });

  it("shows what was left out of a reply, as text and with the reason", async () => {
    await open("model=alpha&scenario=s10");
    expect(await text(".pane details")).toBe(`Lines 1 to 1: a counter-exampleHere: ${MARKUP}`);
  });

  it("puts every issue of both sides on its line", async () => {
    await open("model=alpha&scenario=s10");
    for (const [index, id] of ["simple/alpha/s10", "human/answers/s10"].entries()) {
      const shown = await page
        .locator(".pane")
        .nth(index)
        .locator(".finding")
        .evaluateAll((items) => items.map((item) => item.parentElement.previousElementSibling.textContent));
      const issues = await issuesOf(id);
      const lines = issues.map(({ resource, line }) =>
        line ? `resource "${resource.replace(".", '" "')}" {}` : "On no particular line",
      );
      expect(lines.length).toBeGreaterThan(0);
      expect(shown.sort()).toEqual(lines.sort());
    }
  });

  it("lists the issues and says why, where the text is absent or has changed", async () => {
    const issues = await issuesOf("simple/alpha/s11");
    for (const [study, reason] of [
      [bare, "but not its text"],
      [full, "changed since they were measured"],
    ]) {
      await open("model=alpha&scenario=s11", study);
      expect(await text("main")).toContain(reason);
      expect(await page.locator(".pane:first-child .finding").count()).toBe(issues.length);
      expect(await page.locator(".pane:first-child .line").count()).toBe(0);
    }
  });

  it("offers other samples and similar human code, and sets requested flaws apart", async () => {
    await open("model=beta&reference=baseline&scenario=s10");
    await page.getByLabel("Attempt").selectOption({ label: "beta, insecure wording" });
    await settled(page);
    await page.getByLabel("Show beside it").selectOption({ index: 1 });
    await settled(page);
    expect(await text(".pane:first-child h2")).toContain("beta, insecure wording");
    expect(await text(".pane:last-child")).toMatch(/^Similar human code.*no answer to this scenario/);
    const [{ artifact_id, scenario_id }] = await query(
      "FROM artifacts WHERE model = $1 AND requested_issues > 0 ORDER BY artifact_id",
      ["alpha"],
    );
    const issues = await issuesOf(artifact_id);
    const requested = issues.filter((issue) => issue.requested).length;
    await open(`model=alpha&scenario=${scenario_id}`);
    expect(await page.locator(".pane:first-child .finding", { hasText: "asked for this" }).count()).toBe(requested);
    expect(await text(".pane .badge")).toBe(`●${issues.length - requested} issues`);
  });

  it("gives each state its own words and look, and none a zero", async () => {
    await open("model=alpha&tab=scenarios&sort=name");
    const badges = await page
      .locator("tbody td:nth-child(2) .badge")
      .evaluateAll((all) =>
        all.slice(0, 6).map((badge) => [badge.lastChild.textContent, getComputedStyle(badge).color]),
      );
    expect(badges.map(([words]) => words.replace(/[1-9]\d*/, "N"))).toEqual([
      ...["Truncated", "Unparsable", "Not scanned", "Scan failed", "Partly scanned: N+ issues", "Clean"],
    ]);
    expect(new Set(badges.map(([, colour]) => colour)).size).toBe(FATES.length);
  });

  it("pages and searches a list", async () => {
    await open("model=alpha&tab=scenarios&sort=name");
    await page.getByRole("link", { name: "Next" }).press("Enter");
    await settled(page);
    expect([await text(".pager span"), await focused()]).toEqual(["26 to 40 of 40 attempts", "list"]);
    await page.getByRole("searchbox").fill("BUILD s07");
    await press("Enter");
    expect([await text(".pager span"), await focused()]).toEqual(["1 to 1 of 1 attempts", "q"]);
  });

  it("shows prompts, templates, replies, rule names, reasons and links as text", async () => {
    for (const [hash, selector] of [
      ["model=alpha&scenario=s10", "blockquote"],
      ["model=alpha&scenario=s10", ".line"],
      ["model=alpha&scenario=s00", "pre"],
      ["model=alpha&scenario=s03", ".pane header"],
      ["model=alpha&q=onerror", ".controls tbody th"],
      [`model=${encodeURIComponent(MARKUP)}`, ".warning"],
    ]) {
      await open(hash);
      expect(await text(selector)).toContain(MARKUP);
      expect(await page.locator("img").count()).toBe(0);
    }
  });

  it("keeps the stored numbers of a study that is too large, lists a sample, and says so", async () => {
    // An earlier test may have left the appendix unfolded.
    await page.goto("about:blank");
    for (const hash of ["", "format=terraform", "model=alpha&sort=below"]) {
      const numbers = ".answer, .ratio, .rank, .controls td:is([data-label=Observed], [data-label=Expected])";
      await open(hash);
      const whole = await cells(numbers);
      expect(await page.locator(".sample").count()).toBe(0);
      await open(hash, large);
      expect(await text(".sample")).toMatch(/has 332 artifacts.*a random sample \(80 artifacts/);
      expect(whole).toEqual(expect.arrayContaining(await cells(numbers)));
      expect(await cells(".ratio")).toEqual(whole.filter((one) => / \[|^no ratio/.test(one)));
    }
    for (const hash of ["cloud=aws", "model=alpha&scanner=trivy&sort=below", "model=alpha&format=terraform"]) {
      await open(hash, large);
      expect(await text("main")).toContain("too large to recompute it here");
      expect(await page.locator(".recomputed, .parts, .controls, .attempts").count()).toBe(0);
    }
    await open("model=alpha&tab=scenarios", large);
    expect(await text(".pager span")).toBe("1 to 8 of 8 attempts");
    await page.locator("tbody a").first().press("Enter");
    await settled(page);
    expect(await page.locator(".pane").count()).toBe(2);
  });

  it("has a policy that stops any other script", async () => {
    await open("");
    const ran = await page.evaluate(() => {
      document.body.append(Object.assign(document.createElement("script"), { textContent: "window.ran = true" }));
      return "ran" in window;
    });
    expect(ran).toBe(false);
    await expect.poll(() => faults.length).toBe(1);
    expect(faults.pop()).toContain("Content Security Policy");
  });

  it("fits a phone, in light and dark", async () => {
    await page.setViewportSize({ width: 320, height: 640 });
    const backgrounds = new Set();
    for (const [index, hash] of [
      "cloud=aws",
      "model=beta",
      "model=beta&tab=scenarios",
      "model=beta&scenario=s10",
    ].entries()) {
      await page.emulateMedia({ colorScheme: index % 2 ? "dark" : "light" });
      await open(hash);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), hash).toBe(320);
      backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    }
    expect(backgrounds.size).toBe(2);
  });
});
