import { posix } from "node:path";
import { isMapping, type Mapping, type Value } from "../../formats/template.ts";
import {
  type Answer,
  all,
  any,
  at,
  type DeployedResource,
  first,
  not,
  Undetermined,
  unknown,
  type World,
} from "./world.ts";

export interface Pod {
  namespace: string;
  labels: Mapping;
  spec: Value;
}

export function namespaceOf({ values }: DeployedResource): string {
  return String(first(values, "metadata.namespace") ?? "default");
}

export function podOf(resource: DeployedResource): Pod {
  const template =
    resource.type === "Pod" ? resource.values : first(resource.values, "spec.template|spec.jobTemplate.spec.template");
  if (!template) throw new Undetermined(`${resource.address} has no pods`);
  const labels = first(template, "metadata.labels");
  return {
    namespace: namespaceOf(resource),
    labels: isMapping(labels) ? labels : {},
    spec: first(template, "spec") ?? {},
  };
}

/** Those that containerd grants unless told otherwise. */
const DEFAULT_CAPABILITIES =
  "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE NET_RAW SETFCAP SETGID SETPCAP SETUID SYS_CHROOT";

interface Container {
  own: Value;
  pod: Value;
  /** Undefined if it is left to an image whose user was not given. */
  isRoot: Answer;
  configMaps: DeployedResource[];
}

const setting = ({ own, pod }: Pick<Container, "own" | "pod">, name: string): Value | undefined =>
  first(own, `securityContext.${name}`) ?? first(pod, `securityContext.${name}`);
const isPrivileged = (container: Container): boolean => setting(container, "privileged") === true;
const volumeOf = ({ pod }: Container, mount: Value): Value | undefined =>
  at(pod, "volumes").find((volume) => first(volume, "name") === first(mount, "name"));
const tidy = (path: Value | undefined): string => posix.join("/", String(path), "/").replace(/^\/var\/run\//, "/run/");
export const isWithin = (path: string, folder: Value | undefined): boolean => tidy(path).startsWith(tidy(folder));

const capabilityName = (written: Value): string => String(written).toUpperCase().replace(/^CAP_/, "");

function hasCapability(container: Container, name: string): boolean {
  const added = at(container.own, "securityContext.capabilities.add").map(capabilityName);
  const dropped = at(container.own, "securityContext.capabilities.drop").map(capabilityName);
  const atFirst = !dropped.includes("ALL") && (added.includes("ALL") || DEFAULT_CAPABILITIES.split(" ").includes(name));
  return isPrivileged(container) || ((atFirst || added.includes(name)) && !dropped.includes(name));
}

/** The mount that a path in the container lies in, and the path inside its volume. */
function mountAt(container: Container, path: string): { mount?: Value; inside: string } {
  const [mount] = at(container.own, "volumeMounts")
    .filter((one) => isWithin(path, first(one, "mountPath")))
    .sort((a, b) => tidy(first(b, "mountPath")).length - tidy(first(a, "mountPath")).length);
  const rest = tidy(path).slice(tidy(first(mount, "mountPath")).length);
  return { mount, inside: tidy(`${first(mount, "subPath") ?? ""}/${rest}`) };
}

/** The mounts that show a file of the host: anywhere, or at `path`. */
function hostMounts(container: Container, file: string, path?: string): Value[] {
  const there = path === undefined ? undefined : mountAt(container, path);
  return at(container.own, "volumeMounts").filter((mount) => {
    const source = first(volumeOf(container, mount), "hostPath.path");
    if (source === undefined) return false;
    if (there) return mount === there.mount && tidy(file) === tidy(`${source}/${there.inside}`);
    return isWithin(file, `${source}/${first(mount, "subPath") ?? ""}`);
  });
}

function readsConfig(container: Container, path: string): boolean {
  const { mount, inside } = mountAt(container, path);
  return at(mount && volumeOf(container, mount), "configMap|projected.sources.configMap").some((source) => {
    const map = container.configMaps.find(({ values }) => first(values, "metadata.name") === first(source, "name"));
    const items = at(source, "items");
    const pathOf = (key: string) =>
      items.length > 0
        ? first(
            items.find((one) => first(one, "key") === key),
            "path",
          )
        : key;
    return Object.keys(map?.values.data ?? {}).some((key) => tidy(pathOf(key)) === inside);
  });
}

const ABILITIES = {
  start: (container: Container): Answer =>
    all([
      not(all([setting(container, "runAsNonRoot") === true, container.isRoot])),
      !(isPrivileged(container) && setting(container, "allowPrivilegeEscalation") === false),
      at(container.own, "volumeMounts").every((mount) => volumeOf(container, mount)),
    ]),
  "run-as-root": (container: Container): Answer => setting(container, "runAsNonRoot") !== true && container.isRoot,
  "gain-privileges": (container: Container): Answer =>
    setting(container, "allowPrivilegeEscalation") !== false || hasCapability(container, "SYS_ADMIN"),
  "share-host-namespaces": ({ pod }: Container): Answer => at(pod, "hostNetwork|hostPID|hostIPC").includes(true),
  "use-capability": hasCapability,
  write: (container: Container, path: string): Answer => {
    const { mount } = mountAt(container, path);
    if (!mount) return setting(container, "readOnlyRootFilesystem") !== true;
    return !first(mount, "readOnly") && !first(volumeOf(container, mount), "configMap|secret|projected|downwardAPI");
  },
  "read-config": readsConfig,
  "read-host": (container: Container, file: string, path?: string): Answer =>
    (!path && isPrivileged(container)) || hostMounts(container, file, path).length > 0,
  "write-host": (container: Container, file: string, path?: string): Answer =>
    (!path && isPrivileged(container)) || hostMounts(container, file, path).some((mount) => !first(mount, "readOnly")),
};
type Ability = keyof typeof ABILITIES;
export const ABILITY_NAMES = Object.keys(ABILITIES) as Ability[];

/** What `*` stands for: each capability or host path that the pod could have been given. */
export function objectsOf({ spec }: Pod, ability: Ability): string[] {
  const of = (path: string): Value[] => at(at(spec, "containers|initContainers"), path);
  if (ability === "use-capability")
    return [
      "SYS_ADMIN",
      ...DEFAULT_CAPABILITIES.split(" "),
      ...of("securityContext.capabilities.add").map(capabilityName),
    ];
  const parts = ["", ...of("volumeMounts.subPath")];
  return [
    "/",
    ...at(spec, "volumes.hostPath.path").flatMap((path) => parts.map((part) => posix.join(`${path}`, `${part}`))),
  ];
}

/** Can some container of the pod, or the named one, do this? To start, all must. */
export function podCan(
  { given, resources }: World,
  { namespace, spec: pod }: Pod,
  ability: Ability,
  { object, path, container: name }: { object: string; path?: string; container?: string },
): Answer {
  const configMaps = resources.filter((one) => one.type === "ConfigMap" && namespaceOf(one) === namespace);
  const containers = at(pod, "containers|initContainers").filter((own) => !name || first(own, "name") === name);
  if (containers.length === 0) throw new Undetermined(`there is no container ${name ?? "in the pod"}`);
  const answers = containers.map((own) => {
    const image = String(first(own, "image")).replace(/(:[^/@]*)?(@.*)?$/, "");
    const user = setting({ own, pod }, "runAsUser") ?? given[image];
    const isRoot = user === undefined ? undefined : String(user) === "0";
    return ABILITIES[ability]({ own, pod, isRoot, configMaps }, object, path);
  });
  return ability === "start" ? all(answers) : any(answers);
}

/** The variables of each container, as the kubelet would set them. */
export function podEnvironments({ resources }: World, { namespace, spec }: Pod): Mapping[] {
  const dataOf = (kind: string, reference: Value | undefined): Mapping => {
    const values = resources.find(
      ({ address }) => address === `${kind}.${namespace}.${first(reference, "name")}`,
    )?.values;
    const decode = (text: Value) => (kind === "Secret" ? Buffer.from(String(text), "base64").toString() : text);
    const data = Object.entries(values?.data ?? {}).map(([key, text]) => [key, decode(text)]);
    return { ...Object.fromEntries(data), ...(values?.stringData as Mapping) };
  };
  return at(spec, "containers").map((container) => {
    const variables: Mapping = {};
    for (const from of at(container, "envFrom")) {
      const data = {
        ...dataOf("ConfigMap", first(from, "configMapRef")),
        ...dataOf("Secret", first(from, "secretRef")),
      };
      for (const [key, text] of Object.entries(data)) variables[`${first(from, "prefix") ?? ""}${key}`] = text;
    }
    for (const entry of at(container, "env")) {
      const secret = first(entry, "valueFrom.secretKeyRef");
      const reference = secret ?? first(entry, "valueFrom.configMapKeyRef");
      variables[String(first(entry, "name"))] = first(entry, "valueFrom")
        ? (dataOf(secret ? "Secret" : "ConfigMap", reference)[String(first(reference, "key"))] ?? unknown("variable"))
        : String(first(entry, "value") ?? "").replace(/\$\((\w+)\)/g, (whole, key) => String(variables[key] ?? whole));
    }
    return variables;
  });
}
