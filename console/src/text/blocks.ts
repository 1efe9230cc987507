// Finds the tables and the pictures in an exercise's text.
import { splitFormulas } from "./formulas.ts";

export type Block = string | { rows: string[][] } | { description: string; url: string };

const BLOCK =
  /\\begin\{tabular\}\s*\{(?:[^{}]|\{[^{}]{0,40}\}){0,200}\}(?<body>[\s\S]{0,4000}?)\\end\{tabular\}|!\[(?<description>(?:[^[\]]|\[[^[\]]{0,200}\]){0,2000})\]\((?<url>[^()\s]{0,2048})\)/g;
const ROW_END = "\u001e";
const CELL_END = "\u001f";

function rowsOf(body: string): string[][] {
  const plain = body
    .replace(/\\hline|\\cline\{[^{}]*\}/g, "\\\\")
    .replace(/\\multi(?:column|row)\{[^{}]*\}\{[^{}]*\}\{((?:[^{}]|\{[^{}]*\})*)\}/g, "$1");
  // A matrix in a cell has the same signs between its own cells.
  const marked = splitFormulas(plain).map(({ source, formula }) =>
    formula ? source : source.replaceAll("\\\\", ROW_END).replace(/(?<!\\)&/g, CELL_END),
  );
  const lines = marked
    .join("")
    .split(ROW_END)
    .filter((line) => line.trim());
  return lines.map((line) => line.split(CELL_END).map((cell) => cell.trim()));
}

export function splitBlocks(text: string): Block[] {
  const blocks: Block[] = [];
  let done = 0;
  for (const match of text.matchAll(BLOCK)) {
    const { body, description = "", url = "" } = match.groups ?? {};
    blocks.push(
      text.slice(done, match.index),
      body === undefined ? { description, url } : { rows: rowsOf(body) },
    );
    done = match.index + match[0].length;
  }
  return [...blocks, text.slice(done)].filter(Boolean);
}
