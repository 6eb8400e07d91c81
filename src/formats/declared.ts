import { parsedOrigin } from "./documents.ts";
import type { Mapping, Resource, SourceFile } from "./template.ts";

/** A resource as a JSON or YAML format finds it. `line` is that of its key, where it has one. */
export interface Declaration {
  type: string;
  address: string;
  config: Mapping;
  line?: number;
}

/** Gives declarations their spans and unique addresses, and marks their nodes so that staging can follow them. */
export function declared(
  file: SourceFile,
  declarations: Declaration[],
  unique: (address: string) => string,
): Resource[] {
  return declarations.map(({ type, address, config, line }) => {
    const origin = parsedOrigin(config);
    origin.address = unique(address);
    const start = line ?? origin.line;
    return {
      type,
      address: origin.address,
      file: file.path,
      line: start,
      end_line: Math.max(start, origin.end_line),
      config,
    };
  });
}
