import { join, relative, resolve } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { extract } from "../../src/generate/extract/extract.ts";
import { armTemplate, bucket, call, deployment, fence, firewall, hcl, OPEN, stack, VARIABLE, yaml } from "./replies.ts";

const filesOf = (...parts) =>
  Object.fromEntries(extract(parts.join("\n"), null, "complete").files.map(({ path, text }) => [path, text.trim()]));
const pathsOf = (...parts) => Object.keys(filesOf(...parts));
const heredoc = (command, code) => `${command}\n${code}\nEOF`;

const NAMINGS = {
  heading: (path, code) => `### 2. \`${path}\`\nIt holds a part.\n${hcl(code)}`,
  "heading with words": (path, code) => `## The part (${path})\n${hcl(code)}`,
  bold: (path, code) => `**File: ${path}**\n\n${hcl(code)}`,
  "list item": (path, code) => `- **${path}**: a part\n${hcl(code).replace(/^/gm, "  ")}`,
  sentence: (path, code) => `Save this as \`${path}\`.\n${hcl(code)}`,
  title: (path, code) => fence(`hcl title="${path}"`, code),
  "language and path": (path, code) => fence(`hcl:${path}`, code),
  "path as language": (path, code) => fence(path, code),
  comment: (path, code) => hcl(`# ${path}\n${code}`),
  banner: (path, code) => hcl(`// ---- File: ${path} ----\n${code}`),
  cat: (path, code) => fence("sh", heredoc(`cat > ${path} <<'EOF'`, code)),
  "cat, target last": (path, code) => fence("", heredoc(`cat <<EOF >"${path}"`, code)),
  tee: (path, code) => fence("bash", heredoc(`tee ${path} > /dev/null << "EOF"`, code)),
};
const PROJECT = {
  "main.tf": call("./modules/sg", "cidr = var.cidr"),
  "variables.tf": VARIABLE,
  "terraform.tfvars": `cidr = ${OPEN}`,
  "modules/sg/main.tf": firewall("a", "var.cidr"),
  "modules/sg/variables.tf": VARIABLE,
};

it.each(Object.entries(NAMINGS))("keeps the paths given by a %s", (_, named) => {
  for (const top of ["", "./", "infra/"]) {
    const files = filesOf(...Object.entries(PROJECT).map(([path, code]) => named(top + path, code)));
    expect(Object.keys(files).sort()).toEqual(Object.keys(PROJECT).sort());
    for (const [path, code] of Object.entries(PROJECT)) expect(files[path]).toContain(code);
  }
});

it("splits one block, or bare code, at the comments that name files", () => {
  const code = Object.entries(PROJECT).map(([path, text]) => `# ${path}\n${text}`);
  expect(pathsOf(hcl(...code)).sort()).toEqual(Object.keys(PROJECT).sort());
  expect(filesOf(...code)).toMatchObject({ "terraform.tfvars": `cidr = ${OPEN}`, "modules/sg/variables.tf": VARIABLE });
});

it("puts a file in the module that its heading names", () => {
  const parts = [
    "## modules/sg/",
    "### main.tf",
    hcl(bucket("b")),
    "## Root",
    "### main.tf",
    hcl(call("./modules/sg")),
  ];
  expect(pathsOf(...parts)).toEqual(["modules/sg/main.tf", "main.tf"]);
  expect(pathsOf("modules/sg/main.tf", hcl(bucket("b")), "Usage:", hcl(call("./modules/sg")))).toEqual([
    "modules/sg/main.tf",
    "main.tf",
  ]);
});

it("keeps the files that the code reads, and no commands or README", () => {
  const code = 'resource "aws_instance" "i" {\n  user_data = file("boot.sh")\n  policy = file("policy.json")\n}';
  const others = ["boot.sh", fence("bash", "#!/bin/sh\nyum update"), "README.md", fence("md", "# Hello")];
  const commands = ["Save it as main.tf and run:", fence("bash", "terraform apply")];
  for (const policy of [fence("json", "{}"), fence("json", "// policy.json\n{}")]) {
    expect(filesOf(hcl(code), policy, ...others, ...commands)).toEqual({
      "main.tf": code,
      "policy.json": "{}",
      "boot.sh": "#!/bin/sh\nyum update",
    });
  }
});

it("reads a heredoc as the shell would", () => {
  const code = (dollar) => `resource "aws_s3_bucket" "b" {\n  bucket = "${dollar}{var.name}"\n}`;
  expect(filesOf(fence("bash", heredoc("cat > main.tf <<EOF", code("\\$"))))).toEqual({ "main.tf": code("$") });
  expect(filesOf(fence("bash", heredoc("kubectl apply -f - <<EOF", deployment("a"))))).toEqual({
    "main.yaml": deployment("a"),
  });
  const script = `resource "aws_instance" "i" {\n  user_data = <<EOT\n${heredoc("cat > a.tf <<EOF", "a")}\nEOT\n}`;
  expect(filesOf(fence("", script))).toEqual({ "main.tf": script });
});

it("keeps several stacks, named or not", () => {
  const stacks = [stack("V", "EC2::VPC"), stack("B", "S3::Bucket")];
  expect(pathsOf("net.yaml", yaml(stacks[0]), "app.yml", yaml(stacks[0]))).toEqual(["net.yaml", "app.yml"]);
  expect(pathsOf("Network:", yaml(stacks[0]), "Storage:", yaml(stacks[1]))).toEqual(["main.yaml", "main-2.yaml"]);
  expect(pathsOf(yaml(`# net.yaml\n${stacks[0]}`, `# app.yaml\n${stacks[1]}`))).toEqual(["net.yaml", "app.yaml"]);
  expect(pathsOf("a.json", fence("json", armTemplate("a")), "b.json", fence("json", armTemplate("b")))).toEqual([
    "a.json",
    "b.json",
  ]);
});

it("gives no path that leaves the folder, hides, or is another's or reply.json on any file system", () => {
  const folder = fc.constantFrom(
    "..",
    ".",
    "",
    "~",
    "C:",
    "a",
    "A",
    "é",
    "e\u0301",
    ".terraform",
    "reply.json",
    "a.tf",
    "NUL",
    "a.",
    "‥",
    "x".repeat(300),
  );
  const stem = fc.oneof(
    fc.constantFrom("reply", "REPLY", "ｒｅｐｌｙ", "main", "Main", "a", "ß", "SS", "con", ".", ""),
    fc.string({ unit: "binary", maxLength: 4 }),
  );
  const path = fc
    .tuple(
      fc.array(folder, { maxLength: 3 }),
      stem,
      fc.constantFrom(".json", ".JSON", ".jſon", ".json.", ".tf"),
      fc.constantFrom("/", "\\"),
    )
    .map(([folders, name, extension, slash]) => [...folders, name + extension].join(slash));
  const file = fc.record({ path, named: fc.constantFrom(...Object.values(NAMINGS)) });
  const root = resolve("attempt");
  const property = fc.property(fc.array(file, { minLength: 1, maxLength: 5 }), fc.boolean(), (files, isArm) => {
    const codeOf = (path, at) => (path.endsWith(".tf") ? bucket(`b${at}`) : isArm ? armTemplate(`s${at}`) : "{}");
    const paths = extract(
      files.map(({ path, named }, at) => named(path, codeOf(path, at))).join("\n"),
      null,
      "complete",
    ).files.map(({ path }) => path);
    const keys = ["reply.json", ...paths].map((one) => one.normalize("NFKC").toUpperCase());
    expect(new Set(keys).size).toBe(keys.length);
    for (const key of keys) expect(keys.filter((other) => other.startsWith(`${key}/`))).toEqual([]);
    for (const one of paths) {
      expect(relative(root, join(root, one)).replaceAll("\\", "/")).toBe(one);
      for (const name of one.split("/")) {
        expect(name).not.toMatch(/^\.|\.$|[\\:\p{Cc}]|^(con|nul)(\.|$)/iu);
        expect(Buffer.byteLength(name)).toBeLessThan(256);
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 300) });
});
