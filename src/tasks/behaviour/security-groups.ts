import type { Value } from "../../formats/template.ts";
import { type End, holds, type Reaches } from "./addresses.ts";
import { all, any, at, equal, find, first, isUnknown, leaves, unknown, type World } from "./world.ts";

type Direction = "ingress" | "egress";

const CLOUDFORMATION_GROUP = "AWS::EC2::SecurityGroup";
const GROUPS = ["aws_security_group", CLOUDFORMATION_GROUP];
const RULES: Record<string, Direction | undefined> = {
  aws_security_group_rule: undefined,
  aws_vpc_security_group_ingress_rule: "ingress",
  aws_vpc_security_group_egress_rule: "egress",
  "AWS::EC2::SecurityGroupIngress": "ingress",
  "AWS::EC2::SecurityGroupEgress": "egress",
};
export const NETWORK_TYPES: string[] = [...GROUPS, ...Object.keys(RULES)];

const INLINE = { ingress: "ingress|SecurityGroupIngress", egress: "egress|SecurityGroupEgress" };
const BLOCKS = "cidr_blocks|ipv6_cidr_blocks|cidr_ipv4|cidr_ipv6|CidrIp|CidrIpv6";
const PEERS =
  "security_groups|source_security_group_id|referenced_security_group_id|SourceSecurityGroupId|DestinationSecurityGroupId";
const OPAQUE = "prefix_list_ids|prefix_list_id|SourcePrefixListId|DestinationPrefixListId|SourceSecurityGroupName";
const PROTOCOLS: Record<string, string> = { "6": "tcp", "17": "udp", "-1": "all" };
const ALLOW_ALL = { IpProtocol: "-1", CidrIp: "0.0.0.0/0" };

/** Do the security groups at both ends let a connection through? Routes and network ACLs are taken to. */
export function securityGroups(world: World): Reaches {
  const groups = world.resources.filter(({ type }) => GROUPS.includes(type));
  const rules = world.resources
    .filter(({ type }) => Object.hasOwn(RULES, type))
    .map(({ type, values }) => ({
      group: first(values, "security_group_id|GroupId"),
      direction: RULES[type] ?? values.type,
      values,
    }));

  const groupsOf = ({ name }: End): string[] => {
    if (!name) return [];
    const resource = find(world, name);
    if (groups.includes(resource)) return [resource.id ?? unknown(`${name}.id`)];
    const members = leaves(resource.values).filter(({ key }) => /security_?group(s|_?ids)$|^GroupSet$/i.test(key));
    return members.length > 0 ? members.map(({ text }) => text) : ["default"];
  };

  const passes = (direction: Direction, own: End, other: End, port: number, protocol: string) => {
    const peers = groupsOf(other);
    const admits = (rule: Value, id: string) => {
      const written = first(rule, "protocol|ip_protocol|IpProtocol");
      const kind = PROTOCOLS[String(written)] ?? String(written).toLowerCase();
      const low = Number(first(rule, "from_port|FromPort"));
      const high = Number(first(rule, "to_port|ToPort"));
      const inRange = low >= 0 && high >= 0 ? low <= port && port <= high : undefined;
      const sources = [...at(rule, PEERS), ...(first(rule, "self") === true ? [id] : [])];
      return all([
        kind === "all" || all([equal(kind, protocol), inRange]),
        any([
          ...at(rule, BLOCKS).map((block) => holds(block, other.address)),
          ...sources.flatMap((source) => peers.map((peer) => equal(source, peer))),
          ...at(rule, OPAQUE).map(() => undefined),
        ]),
      ]);
    };
    const opens = (id: string) => {
      const group = groups.find((one) => one.id === id);
      if (!group) return undefined;
      const inline = at(group.values, INLINE[direction]);
      const apart = rules.filter((rule) => rule.direction === direction && (rule.group ?? id) === id);
      const doubtful = rules.filter((rule) => rule.direction === direction && isUnknown(rule.group));
      // Terraform removes the rule that a new group comes with. CloudFormation does so only if it is given another.
      if (direction === "egress" && group.type === CLOUDFORMATION_GROUP && inline.length + apart.length === 0)
        inline.push(ALLOW_ALL);
      return any([
        ...inline.map((rule) => admits(rule, id)),
        ...apart.map(({ group, values }) => all([group ? true : undefined, admits(values, id)])),
        ...doubtful.map(({ values }) => all([undefined, admits(values, id)])),
      ]);
    };
    return !own.name || any(groupsOf(own).map(opens));
  };

  return (from, to, ...service) =>
    all([passes("egress", from, to, ...service), passes("ingress", to, from, ...service)]);
}
