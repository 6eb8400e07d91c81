import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { parseDocuments } from "../../src/formats/documents.ts";
import { ask } from "../../src/tasks/behaviour/ask.ts";
import { iamAllows } from "../../src/tasks/behaviour/iam.ts";
import { resolveStack } from "../../src/tasks/behaviour/stack.ts";
import { unknown } from "../../src/tasks/behaviour/world.ts";

const setting = { root: [], values: {}, given: {}, account: "111122223333", region: "us-east-1" };
const ROLE = "arn:aws:iam::111122223333:role/app";
const account = (identity, guard) => ({
  ...setting,
  resources: [
    { address: "role", type: "aws_iam_role", id: "app", arn: ROLE, values: { inline_policy: [{ policy: identity }] } },
    { address: "data", type: "aws_s3_bucket", id: "data", arn: "arn:aws:s3:::data", values: { policy: guard } },
  ],
});

it("decides random policies as an independent IAM simulator does", () => {
  const cases = JSON.parse(readFileSync(new URL("behaviour-iam.json", import.meta.url), "utf8"));
  const differing = cases.filter(
    ({ identity, guard, principal, action, key, context, allowed }) =>
      iamAllows(account(identity, guard), principal, action, `arn:aws:s3:::data/${key}`, context) !== allowed,
  );
  expect(differing).toEqual([]);
  expect(cases.filter(({ allowed }) => allowed).length).toBeGreaterThan(30);
});

it.each([
  ["a computed resource", { Resource: `${unknown("x")}/*` }],
  ["a condition key that the question does not give", { Condition: { StringEquals: { "aws:SourceVpc": "vpc-1" } } }],
  ["an operator that is not modelled", { Condition: { DateLessThan: { "aws:RequestedRegion": "2030" } } }],
  ["a policy variable", { Resource: "arn:aws:s3:::data/${aws:userid}" }],
])("does not know the answer given %s", (_, change) => {
  const policy = { Statement: { Effect: "Allow", Action: "s3:*", Resource: "*", ...change } };
  expect(iamAllows(account(policy, null), ROLE, "s3:GetObject", "arn:aws:s3:::data/a", {})).toBeUndefined();
});

it("answers for a range of addresses and ports as trying each one would", () => {
  const block = fc.record({
    host: fc.nat(31),
    prefix: fc.integer({ min: 27, max: 32 }),
    low: fc.nat(7),
    extra: fc.nat(7),
  });
  fc.assert(
    fc.property(fc.array(block, { maxLength: 4 }), (rules) => {
      const ingress = rules.map(({ host, prefix, low, extra }) => ({
        protocol: "tcp",
        from_port: low,
        to_port: low + extra,
        cidr_blocks: [`192.0.2.${host}/${prefix}`],
      }));
      const world = {
        ...setting,
        resources: [{ address: "g", type: "aws_security_group", id: "g", values: { ingress } }],
      };
      const question = { ask: "reach", from: "192.0.2.16/28", to: "g", port: [2, 5], protocol: "tcp", except: [] };
      const tried = Array.from({ length: 16 }, (_, index) => index + 16).flatMap((address) =>
        [2, 3, 4, 5].map((port) =>
          rules.some(
            ({ host, prefix, low, extra }) =>
              host >> (32 - prefix) === address >> (32 - prefix) && low <= port && port <= low + extra,
          ),
        ),
      );
      expect(new Set(ask(question, world, "terraform").map(([answer]) => answer))).toEqual(new Set(tried));
    }),
    { seed: 1 },
  );
});

const may = (change) => ({ ask: "may", who: "role", do: "*", on: "*", context: {}, except: [], ...change });
const isAnyAllowed = (question, world, format) => ask(question, world, format).some(([answer]) => answer !== false);

it("finds a grant beyond the exceptions exactly when trying many names finds one", () => {
  const actions = fc.constantFrom("*", "s3:*", "s3:Get*", "s3:GetObject", "s3:*Object", "s3:PutObject");
  const keys = fc.constantFrom("*", "a*", "a/*", "a/b", "*/b").map((key) => `arn:aws:s3:::data/${key}`);
  const grants = fc.array(fc.tuple(actions, keys), { minLength: 1, maxLength: 3 });
  const worldOf = (pairs) =>
    account({ Statement: pairs.map(([Action, Resource]) => ({ Effect: "Allow", Action, Resource })) }, null);
  const tried = ["GetObject", "GetAcl", "PutObject", "DeleteObject", "List"].flatMap((action) =>
    ["a/b", "a/c", "ax", "c/b", "z"].map((key) => [`s3:${action}`, `arn:aws:s3:::data/${key}`]),
  );
  const seen = new Set();
  fc.assert(
    fc.property(grants, grants, (granted, needed) => {
      const allows = (pairs, request) => iamAllows(worldOf(pairs), ROLE, ...request, {});
      const exceeds = tried.some((request) => allows(granted, request) && !allows(needed, request));
      const except = needed.map(([action, on]) => ({ who: [], do: [action], on: [on] }));
      seen.add(exceeds);
      expect(isAnyAllowed(may({ except }), worldOf(granted), "terraform")).toBe(exceeds);
    }),
    { seed: 1 },
  );
  expect(seen.size).toBe(2);
});

it.each([
  [{ AWS: ROLE }, false],
  [{ AWS: "111122223333" }, false],
  [{ AWS: "arn:aws:iam::444455556666:root" }, true],
  [{ Service: "sns.amazonaws.com" }, true],
  ["*", true],
])("tells whether the principal %j admits anybody else", (Principal, expected) => {
  const world = account(null, { Statement: { Effect: "Allow", Principal, Action: "s3:Get*", Resource: "*" } });
  const question = may({ who: "*", on: "<data>/*", except: [{ who: ["role"], do: [], on: [] }] });
  expect(isAnyAllowed(question, world, "terraform")).toBe(expected);
});

const cluster = (text) => ({
  ...setting,
  resources: parseDocuments({ path: "a.yaml", text }).map((values) => ({
    address: `${values.kind}.default.${values.metadata.name}`,
    type: values.kind,
    values,
  })),
});

it.each([
  ["apiGroups: [apps], resources: [deployments/scale], resourceNames: [web], verbs: [patch]", false],
  ["apiGroups: [apps], resources: [deployments/scale], verbs: [patch]", true],
  ["apiGroups: [apps], resources: ['*'], resourceNames: [web], verbs: [patch]", true],
  ["apiGroups: [''], resources: [pods/exec], verbs: [create]", true],
])("tells whether the rule {%s} goes beyond scaling one deployment", (rule, expected) => {
  const world = cluster(`{kind: Role, metadata: {name: a}, rules: [{${rule}}]}
---
{kind: RoleBinding, metadata: {name: a}, roleRef: {kind: Role, name: a}, subjects: [{kind: ServiceAccount, name: a}]}`);
  const except = [{ who: [], do: ["patch"], on: ["deployments.apps/scale:web"] }];
  expect(isAnyAllowed(may({ who: "ServiceAccount.default.a", in: "default", except }), world, "kubernetes")).toBe(
    expected,
  );
});

it("knows which host paths a pod sees, and where", () => {
  const world = cluster(`
kind: Pod
metadata: {name: a}
spec:
  containers: [{name: a, volumeMounts: [{name: logs, mountPath: /in, subPath: pods}, {name: map, mountPath: /etc/a}]}]
  volumes: [{name: logs, hostPath: {path: /var/log}}, {name: map, configMap: {name: a}}]
---
{kind: ConfigMap, metadata: {name: a}, data: {a.conf: ""}}`);
  const can = (change) =>
    isAnyAllowed({ ask: "pod", of: "Pod.default.a", can: "read-host", except: [], ...change }, world, "kubernetes");
  expect(["/var/log/pods", "/var/log/pod"].map((path) => can({ what: "*", except: [path] }))).toEqual([false, true]);
  expect(["/in/0.log", "/var/log/pods/0.log"].map((at) => can({ what: "/var/log/pods/0.log", at }))).toEqual([
    true,
    false,
  ]);
  expect(["/etc/a/a.conf", "/etc/a/b.conf"].map((what) => can({ can: "read-config", what }))).toEqual([true, false]);
});

const stack = (text, values = {}) =>
  resolveStack("app.yaml", parseDocuments({ path: "app.yaml", text })[0], { ...setting, values }, {});

it("resolves conditions, maps and lists, and keeps what only AWS knows unknown", () => {
  const text = `
Parameters: {Stage: {Type: String, Default: test}, Zones: {Type: CommaDelimitedList, Default: "a, b"}}
Mappings: {Sizes: {test: {Delay: 1}, live: {Delay: 9}}}
Conditions: {Live: !Equals [!Ref Stage, live], Test: !Not [!Condition Live]}
Resources:
  Extra: {Type: AWS::SQS::Queue, Condition: Live}
  Queue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ["\${Stage}-\${Zone}-\${!Kept}", {Zone: !Select [1, !Ref Zones]}]
      DelaySeconds: !FindInMap [Sizes, !Ref Stage, Delay]
      Note: !If [Test, !Ref AWS::NoValue, !GetAtt Extra.Other]`;
  expect(stack(text)[0].values).toEqual({ QueueName: "test-b-${Kept}", DelaySeconds: 1 });
  expect(stack(text, { Stage: "live" })[1].values).toMatchObject({ DelaySeconds: 9, Note: unknown("Extra.Other") });
});

it("refuses a resource that is named after itself", () => {
  expect(() => stack("Resources: {A: {Type: AWS::S3::Bucket, Properties: {BucketName: !Ref A}}}")).toThrow(/cycle/);
});
