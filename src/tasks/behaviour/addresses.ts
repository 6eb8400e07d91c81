import { isIP } from "node:net";
import type { Value } from "../../formats/template.ts";
import type { Answer } from "./world.ts";

/** Inclusive. IPv6 addresses are numbered after those of IPv4. */
export type Range = [first: bigint, last: bigint];

const IPV6 = 1n << 32n;

/** The addresses of `10.0.0.0/8`, `::/0` or `192.0.2.7`; undefined for any other text. */
export function rangeOf(value: Value | undefined): Range | undefined {
  const [, address = "", prefix] = /^([\da-f:]+|[\d.]+)(?:\/(\d+))?$/i.exec(String(value)) ?? [];
  const bits = isIP(address) === 4 ? 32 : 128;
  if (!isIP(address) || Number(prefix) > bits) return undefined;
  const [head = [], tail = []] = address.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array(8 - head.length - tail.length).fill("0"), ...tail];
  const parts = bits === 32 ? address.split(".") : groups.map((group) => `0x${group}`);
  const number = parts.reduce((sum, part) => (sum << BigInt(bits / parts.length)) + BigInt(part), 0n);
  const size = 1n << BigInt(bits - Number(prefix ?? bits));
  const start = number - (number % size) + (bits === 32 ? 0n : IPV6);
  return [start, start + size - 1n];
}

export function addressText(address: bigint): string {
  if (address < IPV6) return [24n, 16n, 8n, 0n].map((shift) => (address >> shift) & 255n).join(".");
  return (address - IPV6)
    .toString(16)
    .padStart(32, "0")
    .replace(/(.{4})(?!$)/g, "$1:");
}

/** A host whose address was not given is taken to have one in IPv4. */
export function holds(block: Value | undefined, address: bigint | undefined): Answer {
  const range = rangeOf(block);
  if (!range) return undefined;
  const [first, last] = range;
  if (address !== undefined) return first <= address && address <= last;
  if (first >= IPV6) return false;
  return last - first === IPV6 - 1n ? true : undefined;
}

/** One point from each part into which the cuts divide a range. No rule made of those cuts can tell more apart. */
export function samples([start, end]: Range, cuts: Range[]): bigint[] {
  const points = [start, ...cuts.flatMap(([low, high]) => [low, high + 1n])];
  return [...new Set(points)].filter((point) => start <= point && point <= end);
}

/** One end of a connection: a resource, an address, or a resource at an address. */
export interface End {
  name?: string;
  address?: bigint;
}

export type Reaches = (from: End, to: End, port: number, protocol: string) => Answer;
