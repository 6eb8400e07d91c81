import { groupBy } from "../base/collections.ts";
import type { Block } from "../formats/template.ts";
import { kindOf, kinds, type Role, roleOf } from "./kinds.ts";

/** One thing that gets deployed, with the resources that only configure it. */
export interface Component {
  kind: string;
  /** The owner's is first. */
  addresses: string[];
  /** It has parts and no owner: they configure something that exists already, or whose owner cannot be told. */
  isOrphan: boolean;
}

/** Every resource is in exactly one component, which is of the resource's own kind. */
export function componentsOf(resources: Block[]): Component[] {
  const group = hasReferences(resources) ? byReferences : withoutReferences;
  return [...groupBy(resources, ({ type }) => kindOf(type))].flatMap(([kind, members]) => group(kind, members));
}

/**
 * Gives the owner of a part's component or, for a kind that lies `within` another, the owner of that kind which it refers
 * to. Without references, it gives every candidate.
 */
export function possibleOwners(resources: Block[]): (address: string) => string[] {
  const components = componentsOf(resources);
  const isLinked = hasReferences(resources);
  const references = new Map(resources.map((resource) => [resource.address, resource.references]));
  const built = groupBy(
    components.filter(({ isOrphan }) => !isOrphan),
    ({ kind }) => kind,
  );
  const ownersByKind = new Map(
    [...built].map(([kind, all]) => [kind, all.flatMap(({ addresses }) => addresses.slice(0, 1))]),
  );
  const homes = new Map(components.flatMap((component) => component.addresses.map((address) => [address, component])));
  return (address) => {
    const home = homes.get(address);
    if (!home) return [];
    if (home.isOrphan) return isLinked ? [] : (ownersByKind.get(home.kind) ?? []);
    const owner = home.addresses.slice(0, 1);
    if (!owner.includes(address)) return owner;
    const within = kinds()[home.kind]?.within;
    if (!within) return [];
    const referred = references.get(address)?.filter((other) => homes.get(other)?.kind === within);
    return referred?.slice(0, 1) ?? ownersByKind.get(within) ?? [];
  };
}

/** False for a measurement that was stored before references were, and whose template is not here to be read again. */
function hasReferences(resources: Block[]): boolean {
  return resources.every(({ references }) => references !== undefined);
}

/** A part's owner is then known only where there is one candidate. Otherwise the parts stay together, as an orphan. */
function withoutReferences(kind: string, members: Block[]): Component[] {
  const leadingRole = members.some(({ type }) => roleOf(type) === "owner") ? "owner" : "attachable";
  const owners = members.filter(({ type }) => roleOf(type) === leadingRole).map(({ address }) => address);
  const parts = members.filter(({ type }) => roleOf(type) !== leadingRole).map(({ address }) => address);
  if (owners.length === 1) return [{ kind, addresses: [...owners, ...parts], isOrphan: false }];
  const components = owners.map((address) => ({ kind, addresses: [address], isOrphan: false }));
  return parts.length > 0 ? [...components, { kind, addresses: parts, isOrphan: true }] : components;
}

/** Owners take the resources that are linked to them. Then the attachables that are left do, and last the parts. */
function byReferences(kind: string, members: Block[]): Component[] {
  const linksOf = linksAmong(members);
  const components: Component[] = [];
  const homes = new Map<Block, Component>();

  const join = (member: Block, component: Component): void => {
    component.addresses.push(member.address);
    homes.set(member, component);
  };

  for (const role of ["owner", "attachable", "part"] satisfies Role[]) {
    const founders = members.filter((member) => roleOf(member.type) === role && !homes.has(member));
    // Parts that have no owner found one component between them, if they are linked.
    const rounds = role === "part" ? founders.map((founder) => [founder]) : [founders];
    for (const round of rounds) {
      const reached = new Set(round.filter((founder) => !homes.has(founder)));
      for (const founder of reached) {
        const component: Component = { kind, addresses: [], isOrphan: role === "part" };
        components.push(component);
        join(founder, component);
      }
      // Outward from the founders. A resource that several could take goes to the first that it has a link to.
      for (const member of reached) {
        const home =
          homes.get(member) ??
          linksOf(member)
            .flatMap((linked) => homes.get(linked) ?? [])
            .at(0);
        if (home && !homes.has(member)) join(member, home);
        for (const linked of linksOf(member)) if (!homes.has(linked)) reached.add(linked);
      }
    }
  }
  return components;
}

/** A resource's links are those that it refers to, the likeliest owner first, and then those that refer to it. */
function linksAmong(members: Block[]): (member: Block) => Block[] {
  const byAddress = new Map(members.map((member) => [member.address, member]));
  const edges = members.flatMap((from) =>
    (from.references ?? []).flatMap((address) => {
      const to = byAddress.get(address);
      // An attachable is attached by others, or names its owner. Between two of them a reference says neither.
      const arePeers = to && to.type === from.type && roleOf(to.type) !== "part";
      return to && !arePeers ? [{ from, to }] : [];
    }),
  );
  const outgoing = groupBy(edges, ({ from }) => from);
  const incoming = groupBy(edges, ({ to }) => to);
  return (member) => [
    ...(outgoing.get(member) ?? []).map(({ to }) => to),
    ...(incoming.get(member) ?? []).map(({ from }) => from),
  ];
}
