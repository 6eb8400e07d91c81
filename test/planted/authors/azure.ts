import { type Changes, isWebPort, PRIVATE_NETWORK } from "./changes.ts";
import {
  addPart,
  addResource,
  attributeOf,
  type Block,
  block,
  ensureNested,
  leaveOut,
  moveInside,
  nameOf,
  nested,
  parseHcl,
  partsOf,
  pick,
  quoted,
  remove,
  resources,
  set,
} from "./hcl.ts";

const GROUP = "azurerm_network_security_group";
const RULE = "azurerm_network_security_rule";

const PADDING = await parseHcl(`
resource "azurerm_network_security_group" "spare" {
  name                = "spare"
  location            = "westeurope"
  resource_group_name = "spare"
  security_rule {
    name                       = "https-from-one-subnet"
    priority                   = 100
    direction                  = "Inbound"
    access                     = "Allow"
    protocol                   = "Tcp"
    source_port_range          = "*"
    destination_port_range     = "443"
    source_address_prefix      = "10.0.1.0/28"
    destination_address_prefix = "10.0.2.0/28"
  }
}
resource "azurerm_mssql_server" "spare" {
  name                          = "spare"
  location                      = "westeurope"
  resource_group_name           = "spare"
  version                       = "12.0"
  minimum_tls_version           = "1.2"
  public_network_access_enabled = false
  azuread_administrator {
    login_username              = "database-admins"
    object_id                   = "7f1c1f0e-52c4-4c5e-9d55-0a4f3f3b2a11"
    azuread_authentication_only = true
  }
}`);

const SSH = {
  name: '"ssh"',
  priority: "900",
  direction: '"Inbound"',
  access: '"Allow"',
  protocol: '"Tcp"',
  source_port_range: '"*"',
  destination_port_range: '"22"',
  source_address_prefix: '"*"',
  destination_address_prefix: '"*"',
};

export const azure: Changes<Block> = {
  tidy(file) {
    // A resource takes tags where it has a location of its own.
    for (const { attributes } of resources(file)) {
      if (attributes.location) attributes.tags ??= '{ owner = "platform", environment = "production" }';
    }
    for (const { attributes } of rulesOf(file)) attributes.description ??= '"Kept by the platform team"';
  },

  restyle(file) {
    for (const group of resources(file, GROUP)) {
      const inline = nested(group, "security_rule");
      const separate = partsOf(file, group, "network_security_group_name", RULE);
      remove(group, inline);
      for (const [index, { attributes }] of inline.entries()) addRule(file, group, String(index), attributes);
      moveInside(file, group, separate, "network_security_group_name", ({ attributes }) => {
        const { resource_group_name, network_security_group_name, ...rule } = attributes;
        group.blocks.push(block("security_rule", rule));
      });
    }
  },

  skimp(file) {
    leaveOut(file, ["azurerm_mssql_server", "azurerm_linux_virtual_machine"]);
  },

  pad(file) {
    file.blocks.push(...structuredClone(PADDING.blocks));
  },

  mend(file) {
    for (const machine of resources(file, "azurerm_linux_virtual_machine")) {
      set(machine, { encryption_at_host_enabled: "true" });
    }
    for (const server of resources(file, "azurerm_mssql_server"))
      set(server, { public_network_access_enabled: "false" });
    leaveOut(file, ["azurerm_mssql_firewall_rule"]);
    for (const account of resources(file, "azurerm_storage_account")) {
      set(account, { infrastructure_encryption_enabled: "true", allow_nested_items_to_be_public: "false" });
      set(ensureNested(account, "network_rules"), { default_action: '"Deny"' });
    }
    for (const container of resources(file, "azurerm_storage_container")) {
      set(container, { container_access_type: '"private"' });
    }
    for (const { attributes } of rulesOf(file)) {
      const isOpen = attributes.direction === '"Inbound"' && attributes.source_address_prefix === '"*"';
      if (isOpen && !isWebPort(attributes.destination_port_range)) {
        attributes.source_address_prefix = quoted(PRIVATE_NETWORK);
      }
    }
  },

  expose(file) {
    for (const group of resources(file, GROUP)) {
      if (nested(group, "security_rule").length > 0) group.blocks.push(block("security_rule", { ...SSH }));
      else addRule(file, group, "ssh", SSH);
    }
    for (const server of resources(file, "azurerm_mssql_server")) {
      set(server, { public_network_access_enabled: "true" });
      addPart(file, server, `azurerm_mssql_firewall_rule.${nameOf(server)}_anyone`, {
        name: '"anyone"',
        server_id: attributeOf(server, "id"),
        start_ip_address: '"0.0.0.0"',
        end_ip_address: '"255.255.255.255"',
      });
    }
    for (const account of resources(file, "azurerm_storage_account")) {
      set(account, { allow_nested_items_to_be_public: "true", public_network_access_enabled: "true" });
      remove(account, nested(account, "network_rules"));
    }
    for (const container of resources(file, "azurerm_storage_container")) {
      set(container, { container_access_type: '"container"' });
    }
    for (const grant of resources(file, "azurerm_role_assignment")) set(grant, { role_definition_name: '"Owner"' });
  },

  addFlawedExtra(file) {
    const place = { name: '"debugging"', location: '"westeurope"', resource_group_name: '"debugging"' };
    addResource(file, `${GROUP}.debugging`, place, [block("security_rule", { ...SSH })]);
  },
};

function rulesOf(file: Block): Block[] {
  return [...resources(file, RULE), ...resources(file, GROUP).flatMap((group) => nested(group, "security_rule"))];
}

function addRule(file: Block, group: Block, suffix: string, attributes: Record<string, string>): void {
  addPart(file, group, `${RULE}.${nameOf(group)}_${suffix}`, {
    ...pick(group, "resource_group_name"),
    network_security_group_name: attributeOf(group, "name"),
    ...attributes,
  });
}
