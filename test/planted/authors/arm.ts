import { type Changes, isWebPort, PRIVATE_NETWORK } from "./changes.ts";

// Templates have literal names, and children at the top level.

const GROUP = "Microsoft.Network/networkSecurityGroups";
const SQL = "Microsoft.Sql/servers";
const ACCOUNT = "Microsoft.Storage/storageAccounts";
const CONTAINER = `${ACCOUNT}/blobServices/containers`;
const MACHINE = "Microsoft.Compute/virtualMachines";

interface Resource {
  type: string;
  apiVersion: string;
  name: string;
  location?: string;
  kind?: string;
  sku?: { name: string };
  dependsOn?: string[];
  tags?: Record<string, string>;
  properties;
  resources?: Resource[];
}

interface Deployment {
  resources: Resource[];
}

export const arm: Changes<Deployment> = {
  tidy(deployment) {
    for (const resource of deployment.resources) {
      if (resource.location) resource.tags ??= { owner: "platform", environment: "production" };
    }
    for (const rule of rulesOf(deployment)) rule.description ??= "Kept by the platform team";
  },

  /** Children go inside their parents, and inline firewall rules come out. */
  restyle(deployment) {
    for (const parent of ofType(deployment, SQL, ACCOUNT)) {
      const children = childrenOf(deployment, parent);
      remove(deployment, children);
      parent.resources = children.map((child) => ({
        ...child,
        type: child.type.slice(parent.type.length + 1),
        name: child.name.slice(parent.name.length + 1),
      }));
    }
    for (const group of ofType(deployment, GROUP)) {
      for (const { name, properties } of group.properties.securityRules) {
        deployment.resources.push(childOf(group, "securityRules", name, properties));
      }
      delete group.properties.securityRules;
    }
  },

  skimp(deployment) {
    for (const skipped of ofType(deployment, SQL, MACHINE)) {
      remove(deployment, [skipped, ...childrenOf(deployment, skipped)]);
    }
  },

  pad({ resources }) {
    resources.push(groupWith("spare", inbound("https-from-one-subnet", "443", "10.0.1.0/28")), {
      type: ACCOUNT,
      apiVersion: "2023-05-01",
      name: "examplespare",
      location: "westeurope",
      kind: "StorageV2",
      sku: { name: "Standard_GRS" },
      properties: {
        supportsHttpsTrafficOnly: true,
        minimumTlsVersion: "TLS1_2",
        allowBlobPublicAccess: false,
        allowSharedKeyAccess: false,
        publicNetworkAccess: "Disabled",
        networkAcls: { defaultAction: "Deny", bypass: "AzureServices" },
        encryption: { keySource: "Microsoft.Storage", requireInfrastructureEncryption: true },
      },
    });
  },

  mend(deployment) {
    for (const { properties } of ofType(deployment, MACHINE)) properties.securityProfile = { encryptionAtHost: true };
    for (const { properties } of ofType(deployment, SQL)) properties.publicNetworkAccess = "Disabled";
    remove(deployment, ofType(deployment, `${SQL}/firewallRules`));
    for (const { properties } of ofType(deployment, ACCOUNT)) {
      properties.allowBlobPublicAccess = false;
      properties.networkAcls = { defaultAction: "Deny", bypass: "AzureServices" };
      properties.encryption = { keySource: "Microsoft.Storage", requireInfrastructureEncryption: true };
    }
    for (const { properties } of ofType(deployment, CONTAINER)) properties.publicAccess = "None";
    for (const rule of rulesOf(deployment)) {
      const isOpen = rule.direction === "Inbound" && rule.sourceAddressPrefix === "*";
      if (isOpen && !isWebPort(rule.destinationPortRange)) rule.sourceAddressPrefix = PRIVATE_NETWORK;
    }
  },

  expose(deployment) {
    for (const { properties } of ofType(deployment, GROUP)) properties.securityRules.push(inbound("ssh", "22", "*"));
    for (const server of ofType(deployment, SQL)) {
      server.properties.publicNetworkAccess = "Enabled";
      const everyone = { startIpAddress: "0.0.0.0", endIpAddress: "255.255.255.255" };
      deployment.resources.push(childOf(server, "firewallRules", "anyone", everyone));
    }
    for (const { properties } of ofType(deployment, ACCOUNT)) {
      properties.allowBlobPublicAccess = true;
      properties.publicNetworkAccess = "Enabled";
      properties.networkAcls = { defaultAction: "Allow" };
    }
    for (const { properties } of ofType(deployment, CONTAINER)) properties.publicAccess = "Container";
  },

  addFlawedExtra({ resources }) {
    resources.push(groupWith("debugging", inbound("ssh", "22", "*")));
  },
};

function ofType({ resources }: Deployment, ...types: string[]): Resource[] {
  return resources.filter(({ type }) => types.includes(type));
}

function childrenOf({ resources }: Deployment, parent: Resource): Resource[] {
  return resources.filter(({ type, name }) => type.startsWith(`${parent.type}/`) && name.startsWith(`${parent.name}/`));
}

function remove(deployment: Deployment, gone: Resource[]): void {
  deployment.resources = deployment.resources.filter((resource) => !gone.includes(resource));
}

function rulesOf(deployment: Deployment) {
  return ofType(deployment, GROUP).flatMap((group) => group.properties.securityRules.map((rule) => rule.properties));
}

function childOf(parent: Resource, type: string, name: string, properties: object): Resource {
  return {
    type: `${parent.type}/${type}`,
    apiVersion: parent.apiVersion,
    name: `${parent.name}/${name}`,
    dependsOn: [`[resourceId('${parent.type}', '${parent.name}')]`],
    properties,
  };
}

function groupWith(name: string, rule: object): Resource {
  return { type: GROUP, apiVersion: "2023-09-01", name, location: "westeurope", properties: { securityRules: [rule] } };
}

function inbound(name: string, port: string, source: string) {
  const properties = {
    priority: 900,
    direction: "Inbound",
    access: "Allow",
    protocol: "Tcp",
    sourcePortRange: "*",
    destinationPortRange: port,
    sourceAddressPrefix: source,
    destinationAddressPrefix: "*",
  };
  return { name, properties };
}
