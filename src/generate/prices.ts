import { createRequire } from "node:module";
import type * as PriceList from "@pydantic/genai-prices";
import { LOCAL_HOSTS } from "../base/http.ts";
import type { Config } from "../study/config.ts";
import type { ModelConfig, Price } from "../study/model-config.ts";
import { endpointOf } from "./call.ts";

/** The presets that Ollama serves. Other names on this machine may be a gateway's, which passes on a bill. */
const LOCAL_MODELS = ["llama3", "mistral", "phi3"];
/** Models that only their makers host, so that a gateway is taken to charge the maker's price. */
const CLOSED_MODELS = /^(gpt-(?!oss)|o\d|claude-|gemini-)/i;
/** Fields of a request that can buy a dearer service than the list describes. */
const SURCHARGED = /^(service_?tier|speed|inference_geo|models|plugins|tools|web_search_options)$/i;
/** Charges in the list that a plain call incurs, and that a price per token in and out cannot express. */
const OTHER_CHARGES = /^requests_|reasoning|citation/;

const require = createRequire(import.meta.url);

function rateFor(rate: PriceList.ModelPrice[string], promptTokens: number): number | undefined {
  if (typeof rate !== "object") return rate;
  return rate.tiers.findLast(({ start }) => promptTokens > start)?.price ?? rate.base;
}

function listed(model: string, address: string, promptTokens: number, timestamp: Date): Price | null {
  // The list is large, and most commands need no price.
  const { calcPrice, findProvider }: typeof PriceList = require("@pydantic/genai-prices");
  const host = findProvider({ providerApiUrl: address });
  if (!host && !CLOSED_MODELS.test(model)) return null;
  const rates = calcPrice({}, model, { providerId: host?.id, timestamp })?.model_price;
  if (!rates || Object.keys(rates).some((charge) => OTHER_CHARGES.test(charge))) return null;
  const input = rateFor(rates.input_mtok, promptTokens);
  const output = rateFor(rates.output_mtok, promptTokens);
  return input === undefined || output === undefined ? null : { input, output };
}

/** The study's own price, or else the list's for that day and size of prompt. Null if neither knows it. */
export function priceOf(config: Config, model: ModelConfig, promptTokens = 0, at = new Date()): Price | null {
  const prices = new Map(Object.entries(config.prices));
  const own = prices.get(model.label) ?? prices.get(model.model);
  if (own) return own;
  const { base_url } = endpointOf(model, config);
  const isLocal = LOCAL_HOSTS.includes(new URL(base_url).hostname);
  if (isLocal && LOCAL_MODELS.includes(model.model)) return { input: 0, output: 0 };
  if (Object.keys(model.extra ?? {}).some((field) => SURCHARGED.test(field))) return null;
  return listed(model.model, base_url, promptTokens, at);
}
