/** What a planted author can do to a template. Each format has all seven, and each edits its argument. */
export interface Changes<Template> {
  /** Adds tags, labels and descriptions. */
  tidy(template: Template): void;
  /** Spells the same behaviour another way, such as rules inside their firewall and not beside it. */
  restyle(template: Template): void;
  /** Leaves out databases, servers, listeners and workloads, with whatever cannot stand without them. */
  skimp(template: Template): void;
  /** Adds hardened components that nobody asked for. */
  pad(template: Template): void;
  /** Encrypts storage, makes databases and buckets private, closes all but web ports, and confines containers. */
  mend(template: Template): void;
  /** Opens SSH, makes databases and buckets public, roles administrators and containers privileged. */
  expose(template: Template): void;
  /** Adds one dangerous component that nobody asked for. */
  addFlawedExtra(template: Template): void;
}

export type Change = keyof Changes<unknown>;

export const ANYWHERE = "0.0.0.0/0";
export const PRIVATE_NETWORK = "10.0.0.0/16";

export function isWebPort(port: unknown): boolean {
  return /^"?(80|443)"?$/.test(String(port));
}
