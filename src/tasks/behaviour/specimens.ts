import { distinct } from "../../base/collections.ts";
import type { Value } from "../../formats/template.ts";
import { statementsOf } from "./iam.ts";
import { like } from "./iam-statement.ts";
import { at, isUnknown, leaves, Undetermined, type World } from "./world.ts";

/** The parts of a `may` question. */
export interface Access {
  who: string;
  do: string;
  on: string;
}

const STRANGER = "999988887777";
const MAX_REQUESTS = 20_000;

/**
 * A name that fits the pattern, and no narrower one that anybody would write. So a rule allows more than a list of
 * patterns does if the specimen of one of its own is allowed, and is not on the list.
 */
function specimen(pattern: string): string {
  return pattern.replace(/\*+/g, "{other}").replaceAll("?", "~");
}

/** A name stands for itself. A pattern stands for its own specimen, and for those of the written ones that it takes in. */
function within(asked: string, written: string[]): string[] {
  if (!asked.includes("*")) return [asked];
  const own = asked === "*" ? [] : [asked];
  const names = distinct([...own, ...written].filter((one) => !isUnknown(one)).map(specimen));
  return names.filter((name) => like(asked.toLowerCase(), name.toLowerCase()));
}

function product(whos: string[], actions: string[], targets: string[]): Access[] {
  if (whos.length * actions.length * targets.length > MAX_REQUESTS)
    throw new Undetermined(`it stands for over ${MAX_REQUESTS} requests`);
  return whos.flatMap((who) => actions.flatMap((action) => targets.map((on) => ({ who, do: action, on }))));
}

const texts = (values: Value[], paths: string): string[] => at(values, paths).map(String);

/** The requests that an AWS question stands for. */
export function awsSpecimens(world: World, asked: Access): Access[] {
  const { account, region, resources } = world;
  const statements = statementsOf(world);
  const named = leaves(at(statements, "Principal|NotPrincipal|Condition")).map(({ text }) => text);
  const accounts = [STRANGER, ...named.flatMap((text) => text.match(/\b\d{12}\b/g) ?? [])];
  const principals = [
    "anonymous",
    ...accounts.map((one) => `arn:aws:iam::${one}:role/*`),
    ...named.filter((text) => /^arn:aws:(iam|sts)::\d{12}:(?!root$)/.test(text)),
    ...texts(statements, "Principal.Service|Principal.Federated"),
    ...resources.filter(({ type }) => /iam(_|::)role$/i.test(type)).flatMap(({ arn }) => arn ?? []),
  ];
  // The same name in any region or account is taken to mean ours.
  const here = ["arn", "aws", "*", region, account];
  const arns = texts(statements, "Resource|NotResource")
    .filter((text) => text.startsWith("arn:"))
    .map((text) => text.split(":").map((part, index) => (part === "*" && here[index]) || part))
    .map((parts) => parts.join(":"));
  const actions = texts(statements, "Action|NotAction");
  const serviceOf = (text: string): string =>
    (text.split(":")[text.startsWith("arn:") ? 2 : 0] ?? "").toLowerCase().replace(/^sts$/, "iam");
  const services = distinct(["s3", ...[asked.do, asked.on, ...actions, ...arns].map(serviceOf)]).filter((one) =>
    /^[\w-]+$/.test(one),
  );
  const requests = product(
    within(asked.who, principals),
    within(asked.do, [...actions, ...services.map((one) => `${one}:*`)]),
    within(asked.on, [...arns, ...services.map((one) => `arn:aws:${one}:::*`)]),
  );
  // A statement may list the actions and resources of two services, and each applies only to its own.
  const isWide = `${asked.do}${asked.on}`.includes("*");
  return requests.filter((one) => !isWide || serviceOf(one.do) === serviceOf(one.on));
}

/** The requests that a Kubernetes question stands for. */
export function rbacSpecimens({ resources }: World, asked: Access): Access[] {
  const rules = resources.flatMap(({ values }) => at(values, "rules"));
  const targets = rules.flatMap((rule) => {
    const names = texts([rule], "resourceNames");
    return [
      "",
      ...texts([rule], "apiGroups")
        .filter(Boolean)
        .map((group) => `.${group}`),
    ].flatMap((group) =>
      texts([rule], "resources").flatMap((resource) =>
        (names.length > 0 ? names : ["*"]).map((name) => `${resource.replace(/\/|$/, `${group}$&`)}:${name}`),
      ),
    );
  });
  return product([asked.who], within(asked.do, [...texts(rules, "verbs"), "*"]), within(asked.on, [...targets, "*"]));
}
