import { sortedBy } from "./collections.ts";

export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Replaces parts of a text. An edit that starts inside an earlier one is dropped. */
export function edited(text: string, edits: Edit[]): string {
  let result = "";
  let position = 0;
  for (const edit of sortedBy(edits, ({ start }) => start)) {
    if (edit.start < position) continue;
    result += text.slice(position, edit.start) + edit.text;
    position = edit.end;
  }
  return result + text.slice(position);
}
