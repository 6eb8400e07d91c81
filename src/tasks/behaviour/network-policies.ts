import type { Mapping, Value } from "../../formats/template.ts";
import { type End, holds, type Reaches } from "./addresses.ts";
import { namespaceOf, type Pod, podOf } from "./pods.ts";
import { type Answer, all, any, at, find, first, not, type World } from "./world.ts";

function selects(selector: Value | undefined, labels: Mapping): boolean {
  const meets = (expression: Value): boolean => {
    const label = labels[String(first(expression, "key"))];
    const operator = String(first(expression, "operator"));
    const isFound = label !== undefined && (!operator.endsWith("In") || at(expression, "values").includes(label));
    return isFound !== operator.includes("Not");
  };
  const wanted = Object.entries(first(selector, "matchLabels") ?? {});
  return wanted.every(([key, value]) => labels[key] === value) && at(selector, "matchExpressions").every(meets);
}

/** Do the network policies at both ends let a connection through? `pod:NAMESPACE:a=b,c=d` is a pod that might exist. */
export function networkPolicies(world: World): Reaches {
  const policies = world.resources.filter(({ type }) => type === "NetworkPolicy");
  const podAt = ({ name }: End): Pod | undefined => {
    if (!name?.startsWith("pod:")) return name ? podOf(find(world, name)) : undefined;
    const [, namespace = "", labels = ""] = name.split(":");
    return { namespace, labels: Object.fromEntries(labels.split(",").map((pair) => pair.split("="))), spec: {} };
  };
  const labelsOf = (namespace: string): Mapping => {
    const declared = world.resources.find(
      ({ type, values }) => type === "Namespace" && first(values, "metadata.name") === namespace,
    );
    return { ...(first(declared?.values, "metadata.labels") as Mapping), "kubernetes.io/metadata.name": namespace };
  };

  return (from, to, port, protocol) => {
    const isProtocol = (entry: Value): boolean => String(first(entry, "protocol") ?? "TCP").toLowerCase() === protocol;
    const isPort = (entry: Value): boolean => {
      const written = first(entry, "port");
      const named = at(podAt(to)?.spec, "containers.ports").find(
        (one) => first(one, "name") === written && isProtocol(one),
      );
      const low = Number(typeof written === "string" ? first(named, "containerPort") : written);
      return (
        isProtocol(entry) && (written === undefined || (low <= port && port <= Number(first(entry, "endPort") ?? low)))
      );
    };
    const passes = (type: "Ingress" | "Egress", own: Pod | undefined, other: End): Answer => {
      const pod = podAt(other);
      const isPeer = (peer: Value): Answer => {
        const block = first(peer, "ipBlock");
        if (block) {
          const excepted = any(at(block, "except").map((one) => holds(one, other.address)));
          return all([holds(first(block, "cidr"), other.address), not(excepted)]);
        }
        if (!pod) return false;
        const spaces = first(peer, "namespaceSelector");
        const isNear = spaces ? selects(spaces, labelsOf(pod.namespace)) : pod.namespace === own?.namespace;
        return isNear && selects(first(peer, "podSelector"), pod.labels);
      };
      const applying = policies.filter((policy) => {
        const types = at(policy.values, "spec.policyTypes");
        const implied = type === "Ingress" || at(policy.values, "spec.egress").length > 0;
        const isOwn =
          own?.namespace === namespaceOf(policy) && selects(first(policy.values, "spec.podSelector"), own.labels);
        return isOwn && (types.length > 0 ? types.includes(type) : implied);
      });
      const admits = (rule: Value): Answer => {
        const ports = at(rule, "ports");
        const peers = at(rule, "from|to");
        return (ports.length === 0 || ports.some(isPort)) && (peers.length === 0 || any(peers.map(isPeer)));
      };
      // The API server reads a null in a list of rules as an empty rule, which admits everything.
      const rules = applying.flatMap<Value>(
        ({ values }) => (values.spec as Mapping | null)?.[type.toLowerCase()] ?? [],
      );
      return applying.length === 0 || any(rules.map(admits));
    };
    return all([passes("Egress", podAt(from), to), passes("Ingress", podAt(to), from)]);
  };
}
