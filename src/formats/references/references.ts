import type { Format, Resource, Template } from "../template.ts";
import { armFinder } from "./arm.ts";
import { cloudFormationFinder } from "./cloudformation.ts";
import { entriesOf, type Finder } from "./entries.ts";
import { nameFinder } from "./names.ts";
import { terraformFinder } from "./terraform.ts";

/** Keeps the tables linear in the size of a template in which everything refers to everything. */
const MAX_REFERENCES = 100;

const FINDERS: Record<Format, ((template: Template) => Finder)[]> = {
  terraform: [terraformFinder, nameFinder],
  cloudformation: [cloudFormationFinder, nameFinder],
  arm: [armFinder],
  kubernetes: [nameFinder],
};

/** Gives each resource the addresses of the others that it refers to, the likeliest owner first. */
export function withReferences(template: Template): Template {
  const finders = FINDERS[template.format].map((finderFor) => finderFor(template));
  const resources = template.resources.map((resource) => ({
    ...resource,
    references: referencesOf(resource, finders),
  }));
  return { ...template, resources };
}

function referencesOf(resource: Resource, finders: Finder[]): string[] {
  const found = new Set<string>();
  for (const entry of entriesOf(resource.config)) {
    for (const { address } of finders.flatMap((find) => find(entry, resource))) {
      if (address !== resource.address) found.add(address);
      if (found.size === MAX_REFERENCES) return [...found];
    }
  }
  return [...found];
}
