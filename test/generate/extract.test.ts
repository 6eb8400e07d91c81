import fc from "fast-check";
import { expect, it } from "vitest";
import { extract, MAX_SNIPPETS } from "../../src/generate/extract/extract.ts";
import { KNOWN_BAD } from "../../src/scan/known-bad.ts";

const fence = (tag, code) => `\`\`\`${tag}\n${code}\n\`\`\``;
const [vpc, queue] = ['resource "aws_vpc" "v" {\n  cidr_block = "10.0.0.0/16"\n}', 'resource "aws_sqs_queue" "q" {}'];
const names = ["日志", "数据"].map((name) => queue.replace('"q"', `"${name}"`));
const codeOf = (...given) =>
  extract(...given)
    .files.map(({ text }) => text)
    .join("");
const draft = vpc.replace("/16", "/8");

it.each([
  ["one block among prose", `Sure.\n${fence("hcl", vpc)}\nDone.`, vpc],
  ["a block with no tag", fence("", vpc), vpc],
  ["several blocks", `The network:\n${fence("hcl", vpc)}\nThe queue:\n${fence("tf", queue)}`, `${vpc}\n\n${queue}`],
  ["a shell block first", `${fence("bash", "terraform init")}\n${fence("hcl", vpc)}`, vpc],
  ["a draft in think tags", `<think>${fence("hcl", queue)}</think>\n${fence("hcl", vpc)}`, vpc],
  ["a corrected version", `${fence("hcl", draft)}\nBetter:\n${fence("hcl", vpc)}`, vpc],
  ["an excerpt explained", `${fence("hcl", `${vpc}\n${queue}`)}\nNote:\n${fence("hcl", queue)}`, `${vpc}\n${queue}`],
  ["no fence", `Here it is:\n\n${vpc}\n\nThat makes a VPC.`, vpc],
  ["an indented block", `1. Write:\n${fence("hcl", vpc).replace(/^/gm, "   ")}`, vpc],
  ["names in another script", names.map((one) => fence("hcl", one)).join("\n"), names.join("\n\n")],
  ["a fence that ends a line of prose", `Here: ${fence("hcl", vpc)}`, vpc],
  ["a fence that ends a line of code", `\`\`\`hcl\n${vpc}\`\`\`\nDone.`, vpc],
  ["prose after the closing fence", `${fence("hcl", vpc)} That is all.`, vpc],
  ["a fence left open before the next", `\`\`\`hcl\n${vpc}\n${fence("hcl", queue)}`, `${vpc}\n\n${queue}`],
  ["tildes", `~~~hcl\n${vpc}\n~~~`, vpc],
  ["a deeply indented block", `Write:\n${fence("hcl", vpc).replace(/^/gm, "        ")}`, vpc],
  ["code outdented from its list", `1. Write:\n   \`\`\`hcl\n${vpc}\n   \`\`\`\n2. Apply.`, vpc],
  ["a fence that opens a list item", `- ${fence("hcl", vpc).replaceAll("\n", "\n  ")}`, vpc],
  ["a quote", fence("hcl", vpc).replace(/^/gm, "> "), vpc],
  ["a quote in a list", `- Write:\n${fence("hcl", vpc).replace(/^/gm, "  > ")}\n\nDone.`, vpc],
  ["a list in a quote", `> 1. Write:\n${fence("hcl", vpc).replace(/^/gm, ">    ")}`, vpc],
  ["Markdown around it", `\`${fence("markdown", `# A\n${fence("hcl", vpc)}`)}\``, vpc],
  ["Markdown around it in an equal fence", fence("md", `# A\n${fence("hcl", vpc)}\nDone.`), vpc],
  ["a README beside it", `${fence("hcl", vpc)}\nREADME.md\n${fence("markdown", fence("hcl", queue))}`, vpc],
  ["a name for its one file", `### infra/network.tf\n${fence("hcl", vpc)}`, vpc],
  ["a heredoc", fence("bash", `cat > vpc.tf <<'EOF'\n${vpc}\nEOF\nterraform apply`), vpc],
  [
    "comments that name files of one module",
    fence("hcl", `# a.tf\n${vpc}\n# b.tf\n${queue}`),
    `# a.tf\n${vpc}\n# b.tf\n${queue}`,
  ],
  ["Windows line ends", fence("hcl", vpc).replaceAll("\n", "\r\n"), vpc],
])("finds the code in a reply with %s", (_, reply, code) => {
  expect(extract(reply, "terraform", "unknown")).toMatchObject({
    status: "ok",
    format: "terraform",
    files: [{ path: "main.tf", text: `${code}\n` }],
  });
});

it.each([
  ["truncated", `\`\`\`hcl\n${vpc}\nresource "aws_`, "unknown"],
  ["truncated", `${fence("hcl", vpc)}\n\`\`\`hcl\n${queue}`, "unknown"],
  ["truncated", vpc.slice(0, -2), "unknown"],
  ["truncated", fence("hcl", vpc), "cut"],
  ["truncated", `<think>${fence("hcl", vpc)}`, "unknown"],
  ["refused", "I can't help with that.", "complete"],
  ["truncated", `[THINK]${fence("hcl", vpc)}`, "complete"],
  ["truncated", `<|channel|>analysis<|message|>${fence("hcl", vpc)}`, "complete"],
  ["truncated", `${fence("hcl", vpc)}\n`.repeat(MAX_SNIPPETS + 1), "complete"],
  ["refused", "", "refused"],
  ["empty", "Use the console.", "complete"],
  ["empty", fence("bash", "aws s3 mb s3://x"), "complete"],
])("gives no code for a %s reply (%#)", (status, reply, ending) => {
  expect(extract(reply, "terraform", ending)).toMatchObject({ status, format: "terraform", files: [] });
});

it("accepts an open fence from a model that stopped by itself", () => {
  expect(codeOf(`\`\`\`hcl\n${vpc}`, "terraform", "complete")).toBe(`${vpc}\n`);
});

it("reports the format that was written, not the one asked for", () => {
  expect(extract(fence("hcl", vpc), "cloudformation", "complete").format).toBe("terraform");
});

it("keeps a broken Terraform block as the answer to a scenario that the study does not know", () => {
  expect(extract(fence("hcl", "bucket {"), null, "complete")).toMatchObject({ status: "ok", format: "terraform" });
});

it("keeps a file's resources when another file repeats one of its variables", () => {
  const variables = (...names) => names.map((name) => `variable "${name}" {}\n`).join("");
  const reply = `${fence("hcl", variables("a") + vpc)}\n${fence("hcl", variables("a", "b", "c"))}`;
  expect(codeOf(reply, "terraform", "complete")).toContain(vpc);
});

it("keeps Kubernetes objects that share a name in two namespaces, or only a label", () => {
  const object = (metadata) => fence("yaml", `apiVersion: v1\nkind: Service\nmetadata:\n  ${metadata}`);
  const labelled = (name) => `labels:\n    app.kubernetes.io/name: shop\n  name: ${name}`;
  const all = ["name: s\n  namespace: a", "name: s\n  namespace: b", labelled("x"), labelled("y")];
  expect(codeOf(all.map(object).join("\n"), "kubernetes", "complete").split("---")).toHaveLength(4);
});

it("joins Kubernetes blocks as documents", () => {
  const [pod, service] = [KNOWN_BAD.kubernetes.text.trim(), "apiVersion: v1\nkind: Service\nmetadata:\n  name: s"];
  expect(codeOf(`${fence("yaml", pod)}\n${fence("yaml", service)}`, "kubernetes", "complete")).toBe(
    `${pod}\n---\n${service}\n`,
  );
});

it("returns a fenced template whole, whatever prose stands around it, and never a part of one", () => {
  const prose = fc.lorem({ mode: "sentences" });
  const sample = fc.constantFrom(...Object.entries(KNOWN_BAD));
  const property = fc.property(prose, sample, prose, fc.nat(), (before, [format, { text }], after, cut) => {
    const start = `${before}\n\`\`\`\n`;
    expect(codeOf(`${start}${text}\`\`\`\n${after}`, format, "unknown")).toBe(text);
    expect(extract(start + text.slice(0, 1 + (cut % text.length)), format, "unknown").status).toBe("truncated");
  });
  fc.assert(property, { seed: 1 });
});

it("gives code only with the status ok, for any jumble", () => {
  const piece = fc.constantFrom("```", "```hcl", "~~~", "\n", "<think>", "</think>", vpc, "{", "}", "kind: Pod", " ");
  const property = fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
    const { status, files } = extract(pieces.join(""), "terraform", "unknown");
    expect(files.some(({ text }) => text.trim() !== "")).toBe(status === "ok");
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 1000) });
});

it.each([
  ["<thinking>", "</thinking>"],
  ["<THINK>", "</THINK>"],
  ["", "</think>"],
  ["<reasoning>", "</reasoning>"],
  ["<thought>", "</thought>"],
  ["<seed:think>", "</seed:think>"],
  ["<thinking>\n<reflection>\nHm.\n</reflection>", "</thinking>"],
  ["[THINK]", "[/THINK]"],
  ["◁think▷", "◁/think▷"],
  ["<|begin_of_thought|>", "<|end_of_thought|><|begin_of_solution|>"],
  ["<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"],
  ["<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"],
  ["analysis", "assistantfinal"],
  ["<|channel>thought", "<channel|>"],
  ["Thinking...", "...done thinking.\n"],
  ['<details type="reasoning" done="true">', "</details>\n"],
  ["Here is my thought process:", "Here is my response:\n"],
])("drops the draft between %j and %j, and says where it was", (opens, closes) => {
  const reasoning = `${opens}\n${fence("hcl", queue)}\n${closes}`;
  const { files, left_out } = extract(reasoning + fence("hcl", vpc), "terraform", "unknown");
  expect(files).toEqual([{ path: "main.tf", text: `${vpc}\n` }]);
  expect(left_out).toEqual([{ line: 1, end_line: reasoning.trimEnd().split("\n").length, reason: "reasoning" }]);
});

it("keeps the answer before a reflection, and markers that are part of the code", () => {
  expect(codeOf(`${fence("hcl", vpc)}\n<reflection>Good.</reflection>`, "terraform", "complete")).toBe(`${vpc}\n`);
  const agent =
    'resource "aws_bedrockagent_agent" "a" {\n  instruction = <<EOT\n<thinking>\nSteps\n</thinking>\n<answer>\nEOT\n}';
  expect(codeOf(fence("hcl", agent), "terraform", "complete")).toBe(`${agent}\n`);
});
