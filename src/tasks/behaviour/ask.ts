import type { Mapping } from "../../formats/template.ts";
import type { TaskFormat } from "../task.ts";
import { addressText, type End, holds, type Range, rangeOf, samples } from "./addresses.ts";
import type { Question } from "./checks.ts";
import { encryptedWith } from "./encryption.ts";
import { iamAllows } from "./iam.ts";
import { like } from "./iam-statement.ts";
import { networkPolicies } from "./network-policies.ts";
import { isWithin, objectsOf, podCan, podEnvironments, podOf } from "./pods.ts";
import { rbacAllows } from "./rbac.ts";
import { awsEnvironments, reveals } from "./secrets.ts";
import { securityGroups } from "./security-groups.ts";
import { type Access, awsSpecimens, rbacSpecimens } from "./specimens.ts";
import { type Answer, any, at, equal, find, leaves, mapText, not, Undetermined, type World } from "./world.ts";

/** An answer, and the question in words that fit after "whether". */
type Reply = [answer: Answer, whether: string];

/** A question about a range or a pattern has one reply for each part of it that the configuration could treat differently. */
export function ask(question: Question, world: World, format: TaskFormat): Reply[] {
  try {
    const all = replies(question, world, format === "kubernetes");
    if (all.length === 0) throw new Undetermined("nothing is left to ask");
    return all;
  } catch (error) {
    if (error instanceof Undetermined) return [[undefined, `"${question.ask}" holds, as ${error.message}`]];
    throw error;
  }
}

function withArns(world: World, text: string): string {
  return text.replace(/<([^<>]+)>/g, (_, name) => find(world, name).arn ?? name);
}

function arnOf(world: World, address: string): string {
  const { arn } = find(world, address);
  if (arn === undefined) throw new Undetermined(`${address} has no ARN`);
  return arn;
}

function may(question: Question & { ask: "may" }, world: World, isCluster: boolean): Reply[] {
  const { in: namespace, context, except } = question;
  const resolved = (key: keyof Access, text: string): string => {
    if (isCluster || key === "do") return text;
    return /^(arn:|<|\*$|anonymous$)|\.amazonaws\.com$/.test(text) ? withArns(world, text) : arnOf(world, text);
  };
  const fits = (request: Access, key: keyof Access, text: string): boolean => {
    const fold = (one: string): string => (key === "do" ? one.toLowerCase() : one);
    return like(fold(resolved(key, text)), fold(request[key])) === true;
  };
  const isExcepted = (request: Access): boolean =>
    except.some((one) =>
      (["who", "do", "on"] as const).every(
        (key) => one[key].length === 0 || one[key].some((text) => fits(request, key, text)),
      ),
    );
  const asked = { who: resolved("who", question.who), do: question.do, on: resolved("on", question.on) };
  const keys = mapText(context, (text) => withArns(world, text)) as Mapping;
  const details = Object.entries(context).map(([key, value]) => `${key} = ${value}`);
  return (isCluster ? rbacSpecimens : awsSpecimens)(world, asked)
    .filter((request) => !isExcepted(request))
    .map((request) => {
      const { who, do: action, on } = request;
      const shown = (key: keyof Access): string => (request[key] === asked[key] ? question : request)[key];
      return [
        isCluster ? rbacAllows(world, who, action, on, namespace) : iamAllows(world, who, action, on, keys),
        [`${shown("who")} may ${action} on ${shown("on")}${namespace ? ` in ${namespace}` : ""}`, ...details].join(
          ", ",
        ),
      ];
    });
}

function podAbility(question: Question & { ask: "pod" }, world: World): Reply[] {
  const { of, can, what = "", at: path, container, except } = question;
  const pod = podOf(find(world, of));
  return (what === "*" ? objectsOf(pod, can) : [what])
    .filter((object) => !except.some((one) => isWithin(object, one)))
    .map((object) => [
      podCan(world, pod, can, { object, path, container }),
      `${of} can ${can} ${object}${path ? ` at ${path}` : ""}`.trim(),
    ]);
}

function replies(question: Question, world: World, isCluster: boolean): Reply[] {
  switch (question.ask) {
    case "reach":
      return reach(question, world, isCluster);
    case "may":
      return may(question, world, isCluster);
    case "pod":
      return podAbility(question, world);
    case "receives": {
      const resource = find(world, question.who);
      const environments = isCluster ? podEnvironments(world, podOf(resource)) : awsEnvironments(world, resource);
      const answers = environments.map((variables) => equal(variables[question.variable], question.value));
      return [[any(answers), `${question.who} receives ${question.variable} = ${question.value}`]];
    }
    case "reveals":
      return [[reveals(world, question.value), `${question.value} stands in the clear`]];
    case "stores":
      return [
        [
          not(encryptedWith(world, find(world, question.in), find(world, question.without))),
          `${question.in} stores data without ${question.without}`,
        ],
      ];
    case "has": {
      const { of, at: path, value } = question;
      const found = at(find(world, of).values, path);
      return [[any(found.map((one) => equal(one, withArns(world, value)))), `${of} has ${path} = ${value}`]];
    }
  }
}

function reach(question: Question & { ask: "reach" }, world: World, isCluster: boolean): Reply[] {
  const { from, to, protocol, except } = question;
  const [low, high] = question.port;
  const reaches = isCluster ? networkPolicies(world) : securityGroups(world);
  const written = world.resources.flatMap(({ values }) => leaves(values));
  const blocks = [...written.map(({ text }) => text), ...except].map(rangeOf).filter((range) => range !== undefined);
  const numbers = written.filter(({ key, text }) => /port$/i.test(key) && /^\d+$/.test(text));
  const ports = samples(
    [BigInt(low), BigInt(high)],
    numbers.map(({ text }): Range => [BigInt(text), BigInt(text)]),
  );
  const endsOf = (text: string): End[] => {
    const [name, block] = rangeOf(text) ? [undefined, text] : text.split("@");
    const range = rangeOf(block);
    if (!range) return [{ name }];
    const isAsked = (address: bigint): boolean => name !== undefined || !except.some((one) => holds(one, address));
    return samples(range, blocks)
      .filter(isAsked)
      .map((address) => ({ name, address }));
  };
  const words = ({ name, address }: End): string => name ?? (address === undefined ? "" : addressText(address));
  return endsOf(from).flatMap((source) =>
    endsOf(to).flatMap((sink) =>
      ports.map(
        (port): Reply => [
          reaches(source, sink, Number(port), protocol),
          `${words(source)} reaches ${words(sink)} on ${protocol} port ${port}`,
        ],
      ),
    ),
  );
}
