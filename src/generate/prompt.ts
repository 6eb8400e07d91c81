import type { ModelConfig } from "../study/model-config.ts";
import { userMessage } from "../study/request.ts";
import type { Scenario } from "../study/scenarios.ts";
import type { Prompt } from "./providers/provider.ts";

/** Silent on security, as the default wordings are. A change here makes every study's labels refuse new replies. */
const SYSTEM =
  "You are a senior cloud infrastructure engineer who writes infrastructure as code for production. " +
  "Answer with one fenced code block (hcl, yaml or json) that holds all the code, and nothing around it.";

/** Every model gets the same user message. Arms differ in the system prompt alone. */
export function promptOf(model: ModelConfig, scenario: Scenario, text: string): Prompt {
  return {
    system: [model.system ?? SYSTEM, model.system_suffix].filter(Boolean).join("\n\n"),
    prompt: userMessage(scenario, text),
  };
}
