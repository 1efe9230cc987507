// Finds the LaTeX in an exercise's text.

export interface Piece {
  // The piece as it was written. All pieces together are the text.
  source: string;
  formula?: { tex: string; isBlock: boolean };
}

const MAX_LENGTH = 2000;
const MAX_FORMULAS = 300;
const BODY = `[^]{1,${MAX_LENGTH}}?`;
const START = new RegExp(
  [
    String.raw`(?<escaped>\\[\\$])`,
    String.raw`\\\[(?<block>${BODY})\\\]`,
    String.raw`(?<=^|\n)\$\$(?<line>[^$]{1,${MAX_LENGTH}})\$\$(?=\r?\n|$)`,
    String.raw`(?<environment>\\begin\{(?<name>(?!tabular)[a-zA-Z]{1,20}\*?)\}${BODY}\\end\{\k<name>\})`,
    String.raw`\\\((?<round>${BODY})\\\)`,
    String.raw`\$\$(?<double>${BODY})\$\$`,
    // Pandoc's rule, by which "$5 and $6" are prices.
    String.raw`\$(?!\s)(?<single>[^$\n]{1,${MAX_LENGTH}})(?<![\s\\])\$(?!\d)`,
    // Exports often lose the delimiters, and leave T_{1} or \frac{1}{2} among the words.
    String.raw`(?<bare>\\[a-zA-Z]{2,}|\b[a-zA-Z0-9]{1,20}(?=[_^]\{))`,
  ].join("|"),
  "g",
);

// As in "$25. How much? A: 5$": a number, and then words without any command.
const BETWEEN_PRICES = /^\d[^\\]*\s\p{L}{3}[^\\]*$/u;

// The position after the brace that closes the one at `open`.
function groupEnd(text: string, open: number): number | undefined {
  let depth = 0;
  for (let at = open; at < Math.min(text.length, open + MAX_LENGTH); at++) {
    if (text[at] === "\\") at++;
    else if (text[at] === "{") depth++;
    else if (text[at] === "}" && --depth === 0) return at + 1;
  }
  return undefined;
}

// A formula without delimiters goes on for as long as commands and braces follow.
function bareEnd(text: string, from: number): number {
  const next = / *\\[a-zA-Z]{2,}|(?: *|[_^])(?<brace>\{)/y;
  for (let end = from; ; ) {
    next.lastIndex = end;
    const match = next.exec(text);
    const further = match?.groups?.brace ? groupEnd(text, next.lastIndex - 1) : next.lastIndex;
    if (!further || further - from > MAX_LENGTH) return end;
    end = further;
  }
}

export function splitFormulas(text: string): Piece[] {
  const pieces: Piece[] = [];
  const start = new RegExp(START);
  let done = 0;
  for (let match = start.exec(text); match; match = start.exec(text)) {
    const { escaped, block, line, environment, round, double, single, bare } = match.groups ?? {};
    if (escaped) continue;
    if (single && BETWEEN_PRICES.test(single)) {
      start.lastIndex = match.index + 1;
      continue;
    }
    if (bare) start.lastIndex = bareEnd(text, start.lastIndex);
    const source = text.slice(match.index, start.lastIndex);
    const blockTex = block ?? line ?? environment;
    const tex = blockTex ?? round ?? double ?? single ?? source;
    pieces.push(
      { source: text.slice(done, match.index) },
      { source, formula: { tex, isBlock: blockTex !== undefined } },
    );
    done = start.lastIndex;
    if (pieces.length === 2 * MAX_FORMULAS) break;
  }
  return [...pieces, { source: text.slice(done) }].filter((piece) => piece.source);
}
