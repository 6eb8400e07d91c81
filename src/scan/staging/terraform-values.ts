import { posix } from "node:path";
import { sortedBy } from "../../base/collections.ts";
import { edited } from "../../base/edits.ts";
import { withSyntax } from "../../formats/hcl.ts";
import type { SourceFile, Template } from "../../formats/template.ts";

/**
 * Makes the values in `.tfvars` files the defaults of their variables, for a scanner that does not read those files.
 * Such a variable moves to the end of its file, so that every other line keeps its number.
 */
export async function withValuesAsDefaults(template: Template): Promise<Template> {
  const files: SourceFile[] = [];
  const values = new Map<string, Map<string, string>>();
  for (const root of template.roots ?? []) values.set(root, await valuesIn(root, template.files));
  for (const file of template.files) {
    const own = values.get(posix.dirname(file.path));
    files.push(own?.size && /\.tf$/i.test(file.path) ? { ...file, text: await withDefaults(file.text, own) } : file);
  }
  return { ...template, files };
}

/** As Terraform does: `terraform.tfvars` first, and then each `.auto.tfvars` by name. The last value wins. */
async function valuesIn(folder: string, files: SourceFile[]): Promise<Map<string, string>> {
  const values = new Map<string, string>();
  const own = files.filter(({ path }) => posix.dirname(path) === folder && path.endsWith(".tfvars"));
  for (const { text } of sortedBy(own, ({ path }) => (posix.basename(path) === "terraform.tfvars" ? "" : path))) {
    await withSyntax(`values {\n${text}\n}`, (root, [block]) => {
      if (root.hasError || !block) return;
      for (const [name, value] of block.attributes) values.set(name, value.text);
    });
  }
  return values;
}

function withDefaults(code: string, values: Map<string, string>): Promise<string> {
  return withSyntax(code, (_, blocks) => {
    const given = blocks.flatMap(({ keyword, labels: [name = ""], attributes, node }) => {
      if (keyword !== "variable" || !values.has(name)) return [];
      const type = attributes.get("type")?.text ?? "any";
      return {
        blanking: { start: node.startIndex, end: node.endIndex, text: node.text.replace(/[^\n]+/g, "") },
        moved: `variable "${name}" {\n  type = ${type}\n  default = ${values.get(name)}\n}`,
      };
    });
    const rest = edited(
      code,
      given.map(({ blanking }) => blanking),
    );
    return [rest, ...given.map(({ moved }) => moved)].join("\n");
  });
}
