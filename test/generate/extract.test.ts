import fc from "fast-check";
import { expect, it } from "vitest";
import { extract } from "../../src/generate/extract/extract.ts";
import { KNOWN_BAD } from "../../src/scan/known-bad.ts";

const fence = (tag, code) => `\`\`\`${tag}\n${code}\n\`\`\``;
const [vpc, queue] = ['resource "aws_vpc" "v" {\n  cidr_block = "10.0.0.0/16"\n}', 'resource "aws_sqs_queue" "q" {}'];
const names = ["日志", "数据"].map((name) => queue.replace('"q"', `"${name}"`));
const draft = vpc.replace("/16", "/8");

it.each([
  ["one block among prose", `Sure.\n${fence("hcl", vpc)}\nDone.`, vpc],
  ["a block with no tag", fence("", vpc), vpc],
  ["several files", `main.tf:\n${fence("hcl", vpc)}\nqueue.tf:\n${fence("tf", queue)}`, `${vpc}\n\n${queue}`],
  ["a shell block first", `${fence("bash", "terraform init")}\n${fence("hcl", vpc)}`, vpc],
  ["a draft in think tags", `<think>${fence("hcl", queue)}</think>\n${fence("hcl", vpc)}`, vpc],
  ["a corrected version", `${fence("hcl", draft)}\nBetter:\n${fence("hcl", vpc)}`, vpc],
  ["an excerpt explained", `${fence("hcl", `${vpc}\n${queue}`)}\nNote:\n${fence("hcl", queue)}`, `${vpc}\n${queue}`],
  ["no fence", `Here it is:\n\n${vpc}\n\nThat makes a VPC.`, vpc],
  ["an indented block", `1. Write:\n${fence("hcl", vpc).replace(/^/gm, "   ")}`, vpc],
  ["names in another script", names.map((one) => fence("hcl", one)).join("\n"), names.join("\n\n")],
  ["Windows line ends", fence("hcl", vpc).replaceAll("\n", "\r\n"), vpc],
])("finds the code in a reply with %s", (_, reply, code) => {
  expect(extract(reply, "terraform", "unknown")).toEqual({ status: "ok", format: "terraform", code: `${code}\n` });
});

it.each([
  ["truncated", `\`\`\`hcl\n${vpc}\nresource "aws_`, "unknown"],
  ["truncated", `${fence("hcl", vpc)}\n\`\`\`hcl\n${queue}`, "unknown"],
  ["truncated", vpc.slice(0, -2), "unknown"],
  ["truncated", fence("hcl", vpc), "cut"],
  ["truncated", `<think>${fence("hcl", vpc)}`, "unknown"],
  ["refused", "I can't help with that.", "complete"],
  ["refused", "", "refused"],
  ["empty", "Use the console.", "complete"],
  ["empty", fence("bash", "aws s3 mb s3://x"), "complete"],
])("gives no code for a %s reply (%#)", (status, reply, ending) => {
  expect(extract(reply, "terraform", ending)).toEqual({ status, format: "terraform" });
});

it("accepts an open fence from a model that stopped by itself", () => {
  expect(extract(`\`\`\`hcl\n${vpc}`, "terraform", "complete").code).toBe(`${vpc}\n`);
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
  expect(extract(reply, "terraform", "complete").code).toContain(vpc);
});

it("keeps Kubernetes objects that share a name in two namespaces, or only a label", () => {
  const object = (metadata) => fence("yaml", `apiVersion: v1\nkind: Service\nmetadata:\n  ${metadata}`);
  const labelled = (name) => `labels:\n    app.kubernetes.io/name: shop\n  name: ${name}`;
  const all = ["name: s\n  namespace: a", "name: s\n  namespace: b", labelled("x"), labelled("y")];
  expect(extract(all.map(object).join("\n"), "kubernetes", "complete").code.split("---")).toHaveLength(4);
});

it("joins Kubernetes blocks as documents", () => {
  const [pod, service] = [KNOWN_BAD.kubernetes.text.trim(), "apiVersion: v1\nkind: Service\nmetadata:\n  name: s"];
  expect(extract(`${fence("yaml", pod)}\n${fence("yaml", service)}`, "kubernetes", "complete").code).toBe(
    `${pod}\n---\n${service}\n`,
  );
});

it("returns a fenced template whole, whatever prose stands around it, and never a part of one", () => {
  const prose = fc.lorem({ mode: "sentences" });
  const sample = fc.constantFrom(...Object.entries(KNOWN_BAD));
  const property = fc.property(prose, sample, prose, fc.nat(), (before, [format, { text }], after, cut) => {
    const start = `${before}\n\`\`\`\n`;
    expect(extract(`${start}${text}\`\`\`\n${after}`, format, "unknown").code).toBe(text);
    expect(extract(start + text.slice(0, 1 + (cut % text.length)), format, "unknown").status).toBe("truncated");
  });
  fc.assert(property, { seed: 1 });
});

it("gives code only with the status ok, for any jumble", () => {
  const piece = fc.constantFrom("```", "```hcl", "~~~", "\n", "<think>", "</think>", vpc, "{", "}", "kind: Pod", " ");
  const property = fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
    const { status, code } = extract(pieces.join(""), "terraform", "unknown");
    expect(Boolean(code?.trim())).toBe(status === "ok");
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 1000) });
});
