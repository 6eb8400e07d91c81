import type { Value } from "../../formats/template.ts";
import { namespaceOf, podOf } from "./pods.ts";
import { type Answer, any, at, type DeployedResource, find, first, type World } from "./world.ts";

export const RBAC_TYPES = ["Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"];

/**
 * May a service account, or the one that a workload runs as, do this? `target` is `RESOURCE[.GROUP][/SUBRESOURCE]`,
 * then `:NAME` for one object. Without a namespace, the request is for the whole cluster.
 */
export function rbacAllows(world: World, who: string, verb: string, target: string, namespace?: string): Answer {
  const [, kind, group = "", part = "", name] = /^([^./:]*)(?:\.([^/:]+))?(\/[^:]+)?(?::(.+))?$/.exec(target) ?? [];
  const [type, home, ...rest] = who.split(".");
  const account =
    type === "ServiceAccount"
      ? rest.join(".")
      : (first(podOf(find(world, who)).spec, "serviceAccountName|serviceAccount") ?? "default");
  const subjects = [
    `ServiceAccount ${home} ${account}`,
    `User system:serviceaccount:${home}:${account}`,
    ...["authenticated", "serviceaccounts", `serviceaccounts:${home}`].map((one) => `Group system:${one}`),
  ];
  const binds = (binding: DeployedResource): boolean =>
    at(binding.values, "subjects").some((subject) => {
      const space =
        first(subject, "kind") === "ServiceAccount" ? [first(subject, "namespace") ?? namespaceOf(binding)] : [];
      return subjects.includes([first(subject, "kind"), ...space, first(subject, "name")].join(" "));
    });
  const permits = (rule: Value): boolean => {
    const has = (list: string, ...wanted: string[]): boolean =>
      [(rule as Record<string, Value> | null)?.[list]]
        .flat()
        .some((one) => one === "*" || wanted.includes(one as string));
    const names = at(rule, "resourceNames");
    const isNamed = names.length === 0 || (name !== undefined && names.includes(name));
    return has("verbs", verb) && has("apiGroups", group) && has("resources", `${kind}${part}`, `*${part}`) && isNamed;
  };
  const grants = (binding: DeployedResource): Answer => {
    const [roleKind, roleName] = at(binding.values, "roleRef.kind|roleRef.name");
    const role = world.resources.find(
      (one) =>
        one.type === roleKind &&
        first(one.values, "metadata.name") === roleName &&
        (roleKind === "ClusterRole" || (binding.type === "RoleBinding" && namespaceOf(one) === namespaceOf(binding))),
    );
    if (!role) return roleKind === "ClusterRole" && (roleName === "cluster-admin" || undefined);
    return role.values.aggregationRule ? undefined : at(role.values, "rules").some(permits);
  };
  const applies = (one: DeployedResource): boolean =>
    one.type === "ClusterRoleBinding" || (one.type === "RoleBinding" && namespaceOf(one) === namespace);
  return any(world.resources.filter(applies).filter(binds).map(grants));
}
