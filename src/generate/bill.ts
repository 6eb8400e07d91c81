import type { Price } from "../study/model-config.ts";

/** One call that is to be paid for at most once. */
export interface Bill {
  /** A hash of all that can change the reply. */
  key: string;
  /** The columns of the usage log that say whose call it is. */
  about: { model: string; scenario_id: string | null; wording: string | null; sample: number; purpose: string };
  /** A hash that the calls share whose replies are pooled: those of one label and purpose, to one model. */
  series?: string;
  price: Price | null;
  /** The most that it can cost outside a batch. */
  max_cost: number | null;
}

/** The limit on a reply where a model has none of its own. */
export const ASSUMED_MAX_TOKENS = 128_000;
export const BYTES_PER_TOKEN = 4;

/** US dollars, or null if unknown. */
export function costOf(price: Price | null, input: number | null, output: number | null): number | null {
  if (price?.input === 0 && price.output === 0) return 0;
  return !price || input === null || output === null ? null : (input * price.input + output * price.output) / 1e6;
}

/** Anthropic and OpenAI both charge half for a batch. */
export function charged(cost: number | null, batch: boolean): number | null {
  return batch && cost !== null ? cost / 2 : cost;
}

export function totalOf(costs: (number | null)[]): number | null {
  return costs.reduce((total, cost) => (total === null || cost === null ? null : total + cost), 0);
}

export function dollars(cost: number | null): string {
  return cost === null ? "unknown" : `$${cost.toFixed(cost > 0 && cost < 0.1 ? 4 : 2)}`;
}
