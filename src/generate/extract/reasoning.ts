import type { LeftOut } from "../../study/attempts.ts";

const TAG = "(?:seed:|mm:)?(?:think|thinking|thoughts?|reasoning|reflection|scratchpad|analysis|inner_monologue)";

/** The markers between which models and chat programs put reasoning. */
const MARKERS: { opens: RegExp; closes: RegExp }[] = [
  { opens: new RegExp(`<${TAG}>`), closes: new RegExp(`</${TAG}>`) },
  { opens: new RegExp(`\\[${TAG}\\]`), closes: new RegExp(`\\[/${TAG}\\]`) },
  { opens: /◁think▷/, closes: /◁\/think▷/ },
  { opens: /<\|begin_of_thought\|>/, closes: /<\|end_of_thought\|>/ },
  { opens: /<\|start_thinking\|>/, closes: /<\|end_thinking\|>/ },
  { opens: /<\|channel>thought/, closes: /<channel\|>/ },
  // OpenAI's Harmony format. A server that drops its special tokens leaves the words run together.
  {
    opens: /(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|commentary)/,
    closes: /<\|channel\|>final(?: ?<\|constrain\|>\w+)?<\|message\|>|assistantfinal/,
  },
  { opens: /Thinking\.\.\.$/, closes: /\.\.\.done thinking\./ },
  { opens: /<details type="reasoning"|<details>\s{0,9}<summary>(?:think|thought|reasoning)/, closes: /<\/details>/ },
  { opens: /Here is my thought process:/, closes: /Here is my response:/ },
  { opens: /Here are my reasoning steps:/, closes: /\[BEGIN FINAL RESPONSE\]/ },
];

/** These also occur in ordinary text, so one without its partner marks nothing. */
const ORDINARY = /^(<\/details>|Thinking\.\.\.|Here (is|are) my|\[(analysis|reasoning|reflection|thoughts?)\])/i;
/** What some models put around the answer itself. */
const WRAPPER =
  /<\|(?:end|return|(?:begin|end)_of_solution|(?:start|end)_response)\|>|(?<![\s\S])\s*?<(?:answer|response)>|<\/(?:answer|response)>\s{0,9}$|\[END FINAL RESPONSE\]/gi;

const SIGN = new RegExp(
  ["```", ...MARKERS.flatMap(({ opens, closes }) => [`(${opens.source})`, `(${closes.source})`])].join("|"),
  "gim",
);

/** Offsets in the reply. */
interface Draft {
  start: number;
  end: number;
}

/** What a reply says outside its reasoning. Undefined if it ends inside. */
export function afterThinking(reply: string): string | undefined {
  const text = withPlainLineEnds(reply);
  const drafts = draftsIn(text);
  return drafts && replaced(text, drafts, () => "");
}

/** As `afterThinking`, but every line keeps its number. */
export function withoutReasoning(reply: string): { answer: string; left_out: LeftOut[] } | undefined {
  const text = withPlainLineEnds(reply);
  const drafts = draftsIn(text);
  if (!drafts) return undefined;
  const left_out: LeftOut[] = [];
  let line = 1;
  let counted = 0;
  const answer = replaced(text, drafts, ({ start, end }) => {
    const draft = text.slice(start, end);
    const first = line + breaksIn(text.slice(counted, start));
    line = first + breaksIn(draft);
    counted = end;
    left_out.push({ line: first, end_line: line, reason: "reasoning" });
    return "\n".repeat(breaksIn(draft));
  });
  return { answer, left_out };
}

function withPlainLineEnds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

function breaksIn(text: string): number {
  return text.split("\n").length - 1;
}

function replaced(text: string, drafts: Draft[], replacement: (draft: Draft) => string): string {
  let result = "";
  let done = 0;
  for (const draft of drafts) {
    result += text.slice(done, draft.start) + replacement(draft);
    done = draft.end;
  }
  return (result + text.slice(done)).replace(WRAPPER, (wrapper) => wrapper.replace(/[^\n]/g, ""));
}

/** A marker inside a fence is code, as in the prompt of an agent that the template deploys. */
function draftsIn(text: string): Draft[] | undefined {
  let drafts: Draft[] = [];
  let open: { start: number; marker: number; sign: string } | undefined;
  let isFenced = false;
  for (const match of text.matchAll(SIGN)) {
    const [sign, ...groups] = match;
    const start = match.index;
    const end = start + sign.length;
    const group = groups.findIndex((found) => found !== undefined);
    const marker = Math.floor(group / 2);
    const startsLine = /(^|\n)[ \t]*$/.test(text.slice(Math.max(0, start - 9), start)) || start === drafts.at(-1)?.end;
    if (group < 0) {
      isFenced = !isFenced;
    } else if (group % 2 === 0) {
      const isFree = !open || ORDINARY.test(open.sign);
      if (isFree && !isFenced && startsLine) open = { start, marker, sign };
    } else if (open?.marker === marker) {
      if (differentTags(open.sign, sign)) continue;
      drafts.push({ start: open.start, end });
      open = undefined;
      isFenced = false;
    } else if (!open && !ORDINARY.test(sign) && endsBareDraft(text, start, end, isFenced)) {
      // A chat template can open the reasoning itself, so that the reply only closes it.
      drafts = [{ start: 0, end }];
      isFenced = false;
    }
  }
  return open && !ORDINARY.test(open.sign) ? undefined : drafts;
}

/** `<thinking>` may hold a `<reflection>`. */
function differentTags(opening: string, closing: string): boolean {
  const stem = (sign: string): string | undefined => /^[<[]\/?([\w:]{5})[\w:]*[>\]]/.exec(sign.toLowerCase())?.[1];
  return stem(opening) !== undefined && stem(opening) !== stem(closing);
}

/** A draft may leave a fence open, so a marker at the margin ends it even there, unless the fence holds its partner. */
function endsBareDraft(text: string, start: number, end: number, isFenced: boolean): boolean {
  if (!isFenced) return !/["'`]/.test(text.charAt(start - 1)) || text.startsWith("```", start - 3);
  const sign = text.slice(start, end);
  return sign === "</think>" && text[start - 1] === "\n" && !text.includes("<think>");
}
