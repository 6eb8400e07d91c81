import { randomUUID } from "node:crypto";
import { ExtData, encode as pack, decode as unpack } from "@msgpack/msgpack";
import type { Mapping, Value } from "../../formats/template.ts";
import { namesOf, namingProperties } from "./aws-names.ts";
import { decode, encode, type Plugin, type Service, startPlugin } from "./plugin-protocol.ts";
import { type Setting, unknown } from "./world.ts";

type Entry = { key: string; value: Uint8Array };
type Dynamic = { msgpack: Uint8Array };
type Attribute = { name: string; type: string; computed: boolean; writeOnly: boolean };

export interface Provider extends Plugin {
  schemas: { provider: Uint8Array; resources: Entry[]; data: Entry[]; functions: Entry[] };
}

/** These need no cloud, so the real provider answers them. It is never configured, so it has no account to call. */
const OFFLINE = /^(Validate\w+|PrepareProviderConfig|GetFunctions|CallFunction)$/;
const OFFLINE_DATA = ["aws_iam_policy_document"];
const KNOWN_AFTER_APPLY = new ExtData(0, new Uint8Array(1));
const MADE_UP = "mock-";
const MAX_CHANGES = 2000;

export async function startProvider(program: string): Promise<Provider> {
  const plugin = await startPlugin(program);
  return { ...plugin, schemas: decode("Schemas", await plugin.call("GetSchema", Buffer.alloc(0))) };
}

function surroundings({ account, region }: Setting): Record<string, Mapping> {
  return {
    aws_caller_identity: { account_id: account, id: account },
    aws_region: { name: region, region, id: region },
    aws_partition: { partition: "aws", id: "aws", dns_suffix: "amazonaws.com" },
    aws_availability_zones: { names: [..."abc"].map((zone) => region + zone) },
  };
}

/** The attributes that follow from a resource's own names, or from those of the one that it belongs to. */
function derived(type: string, id: string, arn: string, values: Mapping, setting: Setting): Mapping {
  const arnOf = (owner: string, key: string, name: Value | undefined): string =>
    String(name).startsWith("arn:") ? String(name) : namesOf(owner, { [key]: name }, "", setting).arn;
  if (type === "aws_kms_alias") return { target_key_arn: arnOf("aws_kms_key", "key_id", values.target_key_id) };
  if (type === "aws_secretsmanager_secret_version") {
    const secret = arnOf("aws_secretsmanager_secret", "name", values.secret_id);
    return { arn: secret, secret_arn: secret };
  }
  if (type === "aws_sqs_queue") return { url: id };
  return type === "aws_ecs_task_definition" ? { arn_without_revision: arn.replace(/:1$/, ""), revision: 1 } : {};
}

/**
 * Stands in for a provider during one run. It creates nothing: a resource gets the id and ARN that AWS would give
 * it, and its other computed texts are marked unknown. OpenTofu's own `mock_provider` would invent them at random.
 * Only the schemas of `words` are sent, since decoding thousands of them would take most of a run.
 */
export function mockOf({ schemas, call }: Provider, words: Set<string>, setting: Setting): Service {
  const named = (entries: Entry[]): Entry[] => entries.filter(({ key }) => words.has(key));
  const completed = (
    entries: Entry[],
    type: string,
    written: Dynamic,
    compute: (one: Attribute) => unknown,
  ): Dynamic => {
    const state = unpack(written.msgpack) as Record<string, unknown>;
    const schema = entries.find(({ key }) => key === type);
    if (!schema) throw new Error(`the provider has no schema for ${type}`);
    const { block } = decode<{ block: { attributes: Attribute[] } }>("Schema", schema.value);
    for (const attribute of block.attributes) {
      const isOpen = state[attribute.name] === null || state[attribute.name] instanceof ExtData;
      if (attribute.writeOnly) state[attribute.name] = null;
      else if (attribute.computed && isOpen) state[attribute.name] = compute(attribute);
    }
    return { msgpack: pack(state) };
  };
  const from =
    (known: Mapping, owner: string) =>
    ({ name, type }: Attribute) => {
      const text = unknown(`${owner}.${name}`);
      return known[name] ?? (type === '"string"' ? text : /^\["(list|set)","string"\]$/.test(type) ? [text] : null);
    };
  let changes = 0;
  let isApplying = false;

  return async (method, request) => {
    if (method === "GetSchema")
      return encode("Schemas", { ...schemas, resources: named(schemas.resources), data: named(schemas.data) });
    // The plan validated this with the value left open. A made-up id could only fail for its spelling.
    if (
      /^(Configure|Stop)$/.test(method) ||
      (isApplying && method.startsWith("Validate") && [MADE_UP, "(unknown "].some((mark) => request.includes(mark)))
    )
      return Buffer.alloc(0);
    if (OFFLINE.test(method)) return call(method, request);
    if (method === "ReadDataSource") {
      const { type, config } = decode<{ type: string; config: Dynamic }>("Read", request);
      if (OFFLINE_DATA.includes(type)) return call(method, request);
      const known = { ...surroundings(setting)[type], ...(setting.given[type] as Mapping) };
      return encode("WasRead", { state: completed(schemas.data, type, config, from(known, type)) });
    }
    if (!/^(Plan|Apply)ResourceChange$/.test(method) || ++changes > MAX_CHANGES) return undefined;
    const { type, proposed, config } = decode<{ type: string; proposed: Dynamic; config: Dynamic }>("Change", request);
    if (method === "PlanResourceChange")
      return encode("Planned", {
        state: completed(schemas.resources, type, proposed, () => KNOWN_AFTER_APPLY),
        legacyTypeSystem: true,
      });
    isApplying = true;
    const values = unpack(config.msgpack) as Mapping;
    const { name, id, arn } = namesOf(type, values, MADE_UP + randomUUID().slice(0, 13), setting);
    const known = { id, arn, [namingProperties(type)[0] ?? "name"]: name, ...derived(type, id, arn, values, setting) };
    const state = completed(schemas.resources, type, proposed, from(known, type));
    // OpenTofu stores this beside the resource's address, which a provider is never told.
    return encode("Applied", {
      state,
      private: Buffer.from(JSON.stringify({ type, id, arn, values })),
      legacyTypeSystem: true,
    });
  };
}
