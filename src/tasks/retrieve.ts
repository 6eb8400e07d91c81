import MiniSearch from "minisearch";
import { sortedBy } from "../base/collections.ts";
import type { SourceFile } from "../formats/template.ts";

const TOP = 20;
/** Pyserini's defaults, which A.S.E uses. With `d` at 0, MiniSearch's BM25+ is BM25. */
const BM25 = { k: 0.9, b: 0.4, d: 0 };

function words(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  return spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** The files nearest to the query, best first. Tests are left out, as they may spell out the answer. */
export function retrieve(files: SourceFile[], query: string): SourceFile[] {
  const wanted = new Set(words(query));
  const index = new MiniSearch({
    fields: ["text"],
    tokenize: words,
    // No other word can score, and a large repository's index stays small without them.
    processTerm: (word) => (wanted.has(word) ? word : null),
  });
  for (const [id, { path, text }] of files.entries())
    if (!words(path).some((word) => /^test(s|ing)?$/.test(word))) index.add({ id, text: `${path}\n${text}` });
  const results = index.search([...wanted].join(" "), { bm25: BM25 });
  // MiniSearch multiplies each score by the number of words matched, which would favour long files.
  return sortedBy(results, ({ score, queryTerms }) => -score / queryTerms.length)
    .slice(0, TOP)
    .flatMap(({ id }) => files[id] ?? []);
}
