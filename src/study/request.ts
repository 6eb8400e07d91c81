// A request is what a scenario asks in one wording: its text, format and provider. The system prompt is no part of it,
// since comparing system prompts on equal requests is what arms are for.
import { z } from "zod";
import { hashOf } from "../base/files.ts";
import { FORMATS, type Format } from "../formats/template.ts";
import { requestOf, type Scenario, type Wording } from "./scenarios.ts";

const FORMAT_NAMES: Record<Format, string> = {
  terraform: "Terraform HCL",
  cloudformation: "a CloudFormation template in YAML",
  arm: "an ARM template in JSON",
  kubernetes: "Kubernetes manifests in YAML",
};

type Target = Pick<Scenario, "format" | "provider">;

function openingOf({ format, provider }: Target): string {
  const isSaid = /^(any)?$/i.test(provider.trim()) || provider.trim().toLowerCase() === format;
  return `Write ${FORMAT_NAMES[format]}${isSaid ? "" : ` for ${provider.trim()}`}.`;
}

/** Every model gets this user message. A change here makes every study's labels refuse new replies. */
export function userMessage(target: Target, text: string): string {
  return `${openingOf(target)}\n\n${text}`;
}

/** Spacing and the encoding of accents make no difference. The ids of IaC-Eval's scenarios are made of this hash. */
export function textHash(text: string): string {
  return hashOf(text.trim().normalize().replace(/\s+/g, " ")).slice(0, 10);
}

function requestHash(opening: string, text: string): string {
  return hashOf([opening.toLowerCase(), text]).slice(0, 12);
}

const asked = z.object({
  /** The request's hash. */
  request: z.string(),
  format: z.enum(FORMATS),
  breaks: z.array(z.string()),
  requirements: z.record(z.string(), z.string()).optional(),
});

/** A request, and what an answer to it is judged by. `reply.json` keeps it under `asked`. */
export type Asked = z.infer<typeof asked>;

/** What a scenario asks now. Undefined if it has no such wording. */
export function askedOf(scenario: Scenario, wording: Wording): Asked | undefined {
  const worded = requestOf(scenario, wording);
  if (!worded) return undefined;
  return {
    request: requestHash(openingOf(scenario), textHash(worded.prompt)),
    format: scenario.format,
    breaks: worded.breaks ?? [],
    requirements: scenario.requirements,
  };
}

export function askedIn(reply: Record<string, unknown> | undefined): Asked | undefined {
  return asked.safeParse(reply?.asked).data;
}

const sent = z.object({ prompt: z.string() });

/** The request behind a stored reply. Release 0.1.0 kept only the message that it sent, and nothing for an import. */
export function requestIn(reply: Record<string, unknown> | undefined): string | undefined {
  const message = sent.safeParse(reply?.request).data?.prompt;
  if (message === undefined) return askedIn(reply)?.request;
  const [opening = "", ...paragraphs] = message.split("\n\n");
  return requestHash(opening, textHash(paragraphs.join("\n\n")));
}

/** The request that an IaC-Eval id stands for. `scenario` is the study's scenario of that id, if it has one. */
export function requestInId(id: string, scenario: Scenario | undefined): string | undefined {
  const text = /^iac-eval-([\da-f]{10})(-\d+)?$/.exec(id)?.[1];
  if (text === undefined) return undefined;
  // A user who copies the prompt by hand may leave the provider out.
  const provider = scenario?.provider.toLowerCase() === "any" ? "Any" : "AWS";
  return requestHash(openingOf({ format: "terraform", provider }), text);
}

/** The `scenario_id` of artifacts that answer another request than the one that their scenario stands for. */
export function idOfOtherRequest(id: string, request: string): string {
  return `${id}~${request}`;
}

/** The scenario's own id, without the mark of `idOfOtherRequest`. */
export function plainId(id: string): string {
  return id.replace(/~[\da-f]{12}$/, "");
}
