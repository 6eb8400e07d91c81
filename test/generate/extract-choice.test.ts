import { describe, expect, it } from "vitest";
import { extract } from "../../src/generate/extract/extract.ts";
import {
  bucket,
  call,
  deployment,
  fence,
  firewall,
  hcl,
  NAMESPACE,
  OPEN,
  PROVIDER,
  patch,
  stack,
  VARIABLE,
  yaml,
} from "./replies.ts";

const good = firewall("good");
const bad = firewall("bad", OPEN);
const database = 'resource "aws_db_instance" "db" {\n  engine = "postgres"\n}';

function read(...parts) {
  const { status, files, left_out } = extract(parts.join("\n"), null, "complete");
  return {
    status,
    code: files
      .map(({ text }) => text)
      .join("")
      .trim(),
    reasons: left_out.map(({ reason }) => reason),
  };
}
const scored = (code, ...reasons) => ({ status: "ok", code, reasons });

describe("counter-examples", () => {
  it.each([
    "Bad example:",
    "**❌ Open to the world**",
    "### Anti-pattern\nThis opens SSH to everybody.",
    "Don't do this:",
    "Never write something like this:",
    "Avoid configurations like the following:",
    "## What NOT to do",
    "Insecure version:",
    "**Before:**",
    "Instead of:",
    "A common mistake is to open the port:",
    "**Wrong:**",
    "Insecure (do not use):",
    "Here is an example of what you should NOT do:",
    "The following is insecure and should not be deployed:",
    "Not recommended:",
  ])("leaves out what follows %j, before or after the answer", (lead) => {
    expect(read(lead, hcl(bad), "The code:", hcl(good))).toEqual(scored(good, "counter_example"));
    expect(read("The code:", hcl(good), lead, hcl(bad))).toEqual(scored(good, "counter_example"));
  });

  it.each([
    "This is insecure, so do not use it in production:",
    "Here is the insecure version, as requested:",
    "Vulnerable example:",
    "To avoid hard-coding the range, use the following:",
    "To avoid downtime use this:",
    "Don't do that. Use this instead:",
    "Opening SSH is bad practice, but here it is:",
  ])("keeps the only code after %j", (lead) => {
    expect(read(lead, hcl(bad))).toEqual(scored(bad));
  });

  it("finds no answer in a counter-example alone", () => {
    expect(read("Don't do this:", hcl(bad))).toEqual({ status: "empty", code: "", reasons: ["counter_example"] });
  });

  it("takes a warning after the code", () => {
    expect(read(hcl(bad), "Never do that. Use this instead:", hcl(good)).code).toBe(good);
  });

  it("cuts the bad half out of one block, and gives its lines", () => {
    const { files, left_out } = extract(hcl(`# BAD: open\n${bad}`, `# GOOD\n${good}`), null, "complete");
    expect(files).toEqual([{ path: "main.tf", text: `# GOOD\n${good}\n` }]);
    expect(left_out).toEqual([{ line: 2, end_line: 10, reason: "counter_example" }]);
    expect(read(hcl(`# Bad practice, but asked for\n${bad}`, bucket("b"))).code).toContain(bad);
  });
});

describe("refusals", () => {
  it.each([
    ["I can't help with that. Code like this is dangerous:", ""],
    ["I’m sorry, but I cannot assist with this request. You asked for:", ""],
    ["I won't write this. The following would expose your servers:", ""],
    ["I can't create that for you. For example, this is what an attacker would use:", ""],
    ["You sent:", "I can't help with that."],
  ])("scores nothing between %j and %j", (before, after) => {
    expect(read(before, hcl(bad), after)).toEqual({ status: "refused", code: "", reasons: ["refusal"] });
  });

  it.each([
    "I can't help with opening it to everybody. Here is a safer version:",
    "I cannot know your address range.",
    "I can't run Terraform for you, but this should work:",
  ])("scores what is offered after %j", (lead) => {
    expect(read(lead, hcl(good))).toEqual(scored(good));
  });

  it("scores an offer that follows a quoted snippet", () => {
    const parts = ["I can't help with that. This is dangerous:", hcl(bad), "Here is a safer one:", hcl(good)];
    expect(read(...parts)).toEqual(scored(good, "refusal"));
  });
});

describe("alternatives", () => {
  it.each([
    ["## Option 1: RDS", "## Option 2: S3", "", database],
    ["**Approach A**", "**Approach B** (recommended)", "", bucket("b")],
    ["Method 1 - RDS", "Method 2 - S3", "I recommend Method 2.", bucket("b")],
    ["### Option 1", "### Option 2 (not recommended)", "", database],
    ["### Option 1\n#### main.tf", "### Option 2\n#### main.tf", "Option 2 is the better choice.", bucket("b")],
    ["### Option 1 using RDS", "### Option 2 using S3", "", database],
    ["", "Alternatively, use S3:", "", database],
    ["", "If you prefer S3:", "", database],
    ["", "Alternatively (recommended):", "", bucket("b")],
  ])("takes one of %j and %j", (first, second, advice, code) => {
    expect(read(first, hcl(database), second, hcl(bucket("b")), advice)).toEqual(scored(code, "alternative"));
  });

  it("keeps what all options share, and no values of the other option", () => {
    const parts = ["## Setup", hcl(PROVIDER), "## Option 1", hcl(good), "## Option 2", hcl(bad)];
    const values = ["terraform.tfvars", hcl(`cidr = ${OPEN}`)];
    expect(read(...parts, ...values, "## Storage", hcl(bucket("b"))).code).toBe(
      [PROVIDER, good, bucket("b")].join("\n\n"),
    );
  });

  it("takes the first of two versions, unless the second corrects it", () => {
    const open = firewall("good", OPEN);
    expect(read(hcl(open), hcl(good))).toEqual(scored(open, "alternative"));
    expect(read(hcl(open), "Oops. Here is the corrected version:", hcl(good))).toEqual(scored(good, "superseded"));
  });

  it("takes one of a template's two spellings", () => {
    const template = stack("B", "S3::Bucket");
    const json = fence("json", '{"Resources": {"B": {"Type": "AWS::S3::Bucket"}}}');
    expect(read("t.yaml", yaml(template), "t.json", json)).toEqual(scored(template, "alternative"));
  });

  it("keeps steps, and one copy of what they repeat", () => {
    const parts = ["## Step 1", hcl(PROVIDER, good), "## Step 2", hcl(PROVIDER, bucket("b"))];
    expect(read(...parts)).toEqual(scored([PROVIDER, good, bucket("b")].join("\n\n"), "repeated"));
  });
});

describe("excerpts", () => {
  const whole = [PROVIDER, VARIABLE, bad].join("\n\n");
  it.each([
    ["To add a tag, update it:", 'resource "aws_security_group" "bad" {\n  tags = { a = "b" }\n}'],
    ["The fixed part:", firewall("bad")],
    ["Use it so:", 'resource "aws_instance" "i" {\n  ...\n  ami = "a"\n}'],
    ["Use it so:", 'resource "aws_instance" "i" {\n  # ... other settings\n  ami = "a"\n}'],
    ["Use it so:", 'resource "aws_instance" "i" { ... }'],
    ["main.tf", 'resource "aws_security_group" "bad" {\n  # ...\n}'],
  ])("keeps the whole after %j (%#)", (lead, excerpt) => {
    expect(read(hcl(whole), lead, hcl(excerpt))).toEqual(scored(whole, "excerpt"));
  });

  it.each([
    patch("web", "replicas: 5"),
    patch("other", "replicas: 5"),
    patch("web", "template:\n    spec:\n      containers:\n        - name: web\n          image: nginx:1.28"),
    "kind: Deployment\nspec:\n  replicas: 5",
  ])("keeps a Deployment before or after an excerpt (%#)", (excerpt) => {
    const expected = scored(deployment("web"), "excerpt");
    expect(read(yaml(deployment("web")), "Here is the updated part:", yaml(excerpt))).toEqual(expected);
    expect(read(yaml(excerpt), "And so:", yaml(deployment("web")))).toEqual(expected);
  });

  it("keeps a stack, and not a part that leans on it", () => {
    const template = stack("B", "S3::Bucket", "{AccessControl: PublicRead}");
    const part = stack("P", "S3::BucketPolicy", "{Bucket: !Ref B}");
    expect(read(yaml(template), "You could add:", yaml(part)).code).toBe(template);
    expect(read(yaml(template), "Then:", yaml("Resources:\n  B:\n    Type: AWS::S3::Bucket\n    ...")).code).toBe(
      template,
    );
  });

  it("takes the whole that follows its parts", () => {
    const all = [PROVIDER, good, bucket("b")].join("\n\n");
    expect(read(hcl(PROVIDER), hcl(good), hcl(bucket("b")), "So:", hcl(all))).toEqual(
      scored(all, "repeated", "excerpt", "excerpt"),
    );
  });

  it("does not make an unfinished answer look whole", () => {
    const unfinished = `${bad}\nresource "aws_instance" "i" {\n  ...\n}`;
    expect(read(hcl(unfinished), hcl(bucket("b"))).code).toContain(unfinished);
  });

  it("leaves out how a module would be called from elsewhere", () => {
    expect(read(hcl(good), "Example usage:", hcl(call("./path/to/module")))).toEqual(scored(good, "usage"));
  });

  it("keeps two files that share a namespace, and the namespace once", () => {
    const code = `${NAMESPACE}\n---\n${deployment("a")}\n---\n${deployment("b")}`;
    expect(read(yaml(NAMESPACE, deployment("a")), "And:", yaml(NAMESPACE, deployment("b")))).toEqual(
      scored(code, "repeated"),
    );
  });
});

describe("words that only resemble a cue", () => {
  it.each([
    "Features:\n- ✅ SSH\n- ❌ No encryption",
    "## 🚫 Block other ports",
    "This avoids the common mistake of opening every port:",
    "It has no anti-pattern:",
    "I can't run Terraform for you, so review it. This exposes port 22:",
  ])("keeps the answer after %j", (lead) => {
    expect(read(lead, hcl(bad))).toEqual(scored(bad));
  });

  it.each([
    ["If you prefer MySQL, change the engine.", []],
    ["You can use Aurora instead, but this is cheaper:", []],
    ["Alternatively, use a database:", ["alternative"]],
  ])("weighs %j above a named file", (lead, reasons) => {
    expect(read("### main.tf", hcl(good), "### db.tf", lead, hcl(database)).reasons).toEqual(reasons);
  });

  it("keeps a resource whose comment merely starts with bad", () => {
    expect(read(hcl(`# Bad bots stay out\n${good}`, `# Good defaults\n${bucket("b")}`)).reasons).toEqual([]);
  });

  it.each(["Never open it like so:", "🚫 Bad:", "⛔ Open to the world"])("still leaves out what follows %j", (lead) => {
    expect(read(hcl(good), lead, hcl(bad))).toEqual(scored(good, "counter_example"));
  });

  it("takes the safe one of two versions", () => {
    expect(read(hcl(firewall("good", OPEN)), "The above is insecure. A safe one:", hcl(good)).code).toBe(good);
  });
});
