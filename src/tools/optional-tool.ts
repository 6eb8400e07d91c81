import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../base/errors.ts";
import { writeAtomic } from "../base/files.ts";
import { notify } from "../base/terminal.ts";
import { emptied, toolFolder } from "./installers.ts";

/** A tool that `setup --all` installs. */
export interface OptionalTool {
  name: string;
  version: string;
  /** Its program, if it has one, within its folder. */
  command?: string;
  /** The file that is written after the self-test, so that an interrupted install does not count. Default: `ready`. */
  mark?: string;
  /** Installs it in `prefix`, and throws unless it passes its self-test. */
  install(prefix: string): Promise<unknown>;
}

/** A row of `doctor`. */
export interface ToolState {
  name: string;
  version: string | null;
  runner: "native" | null;
  command: string | null;
  ok: boolean;
  problem?: string;
}

export const REMEDY = "Run `iac-secbench setup --all`.";

function markOf({ name, version, mark = "ready" }: OptionalTool): string {
  return join(toolFolder(name, version), mark);
}

export function stateOf(tool: OptionalTool): ToolState {
  const { name, version } = tool;
  const command = tool.command ? join(toolFolder(name, version), tool.command) : null;
  return existsSync(markOf(tool)) && (!command || existsSync(command))
    ? { name, version, runner: command ? "native" : null, command, ok: true }
    : { name, version: null, runner: null, command: null, ok: false, problem: `not installed. ${REMEDY}` };
}

export async function installOptional(tool: OptionalTool): Promise<ToolState> {
  const before = stateOf(tool);
  const prefix = toolFolder(tool.name, tool.version);
  if (before.ok) return before;
  if (process.platform === "win32") return { ...before, problem: "needs Linux or macOS. On Windows, use WSL." };
  notify(`Installing ${tool.name} ${tool.version}…`);
  try {
    await tool.install(emptied(prefix));
  } catch (error) {
    emptied(prefix);
    return { ...before, problem: `cannot be installed: ${messageOf(error)}` };
  }
  writeAtomic(markOf(tool), "");
  return stateOf(tool);
}
