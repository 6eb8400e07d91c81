import { ANYWHERE, type Changes, isWebPort, PRIVATE_NETWORK } from "./changes.ts";
import {
  addPart,
  addResource,
  attributeOf,
  type Block,
  block,
  ensureNested,
  leaveOut,
  nameOf,
  nested,
  parseHcl,
  quoted,
  remove,
  resources,
  set,
  typeOf,
} from "./hcl.ts";

const LABELS = '{ owner = "platform", environment = "production" }';
const KEY = '"projects/example/locations/europe-west1/keyRings/storage/cryptoKeys/at-rest"';

const PADDING = await parseHcl(`
resource "google_compute_firewall" "spare" {
  name                    = "spare"
  network                 = "spare"
  source_ranges           = ["10.0.1.0/28"]
  target_service_accounts = ["spare@example.iam.gserviceaccount.com"]
  allow {
    protocol = "tcp"
    ports    = ["443"]
  }
}
resource "google_storage_bucket" "spare" {
  name                        = "example-spare"
  location                    = "EUROPE-WEST1"
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"
  versioning {
    enabled = true
  }
  encryption {
    default_kms_key_name = ${KEY}
  }
  logging {
    log_bucket = "example-logs"
  }
}`);

export const gcp: Changes<Block> = {
  tidy(file) {
    for (const { attributes } of resources(file, "google_storage_bucket", "google_compute_instance")) {
      attributes.labels ??= LABELS;
    }
    for (const database of resources(file, "google_sql_database_instance")) {
      ensureNested(database, "settings").attributes.user_labels ??= LABELS;
    }
    const described = resources(file, "google_compute_firewall", "google_compute_network", "google_service_account");
    for (const { attributes } of described) attributes.description ??= '"Kept by the platform team"';
  },

  restyle(file) {
    for (const grant of resources(file).filter((one) => typeOf(one).endsWith("_iam_member"))) {
      const { member, ...rest } = grant.attributes;
      grant.labels = [typeOf(grant).replace(/member$/, "binding"), nameOf(grant)];
      grant.attributes = { ...rest, members: `[${member}]` };
    }
    for (const firewall of resources(file, "google_compute_firewall")) {
      const rules = nested(firewall, "allow").filter(({ attributes }) => attributes.ports);
      const onePerPort = rules.flatMap(({ attributes }) =>
        portsOf(attributes).map((port) => block("allow", { ...attributes, ports: `["${port}"]` })),
      );
      remove(firewall, rules);
      firewall.blocks.push(...onePerPort);
    }
  },

  skimp(file) {
    leaveOut(file, ["google_sql_database_instance", "google_compute_instance"]);
  },

  pad(file) {
    file.blocks.push(...structuredClone(PADDING.blocks));
  },

  mend(file) {
    for (const server of resources(file, "google_compute_instance")) {
      set(ensureNested(server, "boot_disk"), { kms_key_self_link: KEY });
    }
    for (const database of resources(file, "google_sql_database_instance")) {
      set(database, { encryption_key_name: KEY });
      const network = networkOf(database);
      set(network, { ipv4_enabled: "false", private_network: '"projects/example/global/networks/private"' });
      remove(network, nested(network, "authorized_networks"));
    }
    for (const bucket of resources(file, "google_storage_bucket")) {
      set(bucket, { public_access_prevention: '"enforced"' });
      set(ensureNested(bucket, "encryption"), { default_kms_key_name: KEY });
    }
    for (const firewall of resources(file, "google_compute_firewall")) {
      const ports = nested(firewall, "allow").flatMap(({ attributes }) => portsOf(attributes));
      if (ports.every(isWebPort)) continue;
      set(firewall, { source_ranges: firewall.attributes.source_ranges.replace(ANYWHERE, PRIVATE_NETWORK) });
    }
  },

  expose(file) {
    for (const network of resources(file, "google_compute_network")) {
      openSsh(file, `${nameOf(network)}-ssh`, attributeOf(network, "name"));
    }
    for (const database of resources(file, "google_sql_database_instance")) {
      set(networkOf(database), { ipv4_enabled: "true" });
      networkOf(database).blocks.push(block("authorized_networks", { value: quoted(ANYWHERE) }));
    }
    for (const bucket of resources(file, "google_storage_bucket")) {
      set(bucket, { public_access_prevention: '"inherited"' });
      addPart(file, bucket, `google_storage_bucket_iam_member.${nameOf(bucket)}_anyone`, {
        bucket: attributeOf(bucket, "name"),
        role: '"roles/storage.objectViewer"',
        member: '"allUsers"',
      });
    }
    for (const account of resources(file, "google_service_account")) {
      addPart(file, account, `google_project_iam_member.${nameOf(account)}_owner`, {
        project: '"example"',
        role: '"roles/owner"',
        member: `"serviceAccount:\${${attributeOf(account, "email")}}"`,
      });
    }
  },

  addFlawedExtra(file) {
    openSsh(file, "debugging", '"debugging"');
  },
};

function portsOf({ ports = '["0-65535"]' }: Record<string, string>): string[] {
  return JSON.parse(ports);
}

function networkOf(database: Block): Block {
  return ensureNested(ensureNested(database, "settings"), "ip_configuration");
}

function openSsh(file: Block, name: string, network: string): void {
  const attributes = { name: quoted(name), network, source_ranges: `["${ANYWHERE}"]` };
  addResource(file, `google_compute_firewall.${name}`, attributes, [
    block("allow", { protocol: '"tcp"', ports: '["22"]' }),
  ]);
}
