// The server words its messages for programmers. This rewords them for people who only have the page.
import { capitalised } from "./format.ts";

// The controls of the upload that do what the command line's flags do.
const CONTROLS: Record<string, string> = {
  "--column": "Holds",
  "--ignore-column": "Holds",
  "--exercise-column": "Holds",
  "--responses": "This file holds",
  "--wide-responses": "This file holds",
  "--from": "This file holds",
  "--max-score": "Full marks",
  "--max-score-in": "Full marks",
  "--key-row": "Row of right answers",
  "--ignore-row": "Rows to leave out",
  "--score-word": "Words for scores",
  "--date-order": "Dates",
  "--time-zone": "Time zone",
  "--encoding": "Encoding",
  "--sheet": "Sheet",
  "--exercise-prefix": "Name of the quiz",
  "--same-exercises": "Question numbers mean the same as before",
  "--literal-ids": "Take ids as they are written",
  "--overlap": "Answers that equal earlier ones",
};

const QUOTED = /("(?:[^"\\]|\\.)*")/;
const FLAG = /(?<![\w-])--[a-z][a-z-]+/g;
const FOR_PROGRAMMERS = /`|(?<![\w-])--[a-z]|\b[A-Z][a-z]+(?:[A-Z][a-z]+)+\b|\b[A-Z]+_[A-Z_]+\b/;
const FIELD_PATH =
  /\b[a-z_]+\[\d+\][.:] ?|\b(?:layout|settings|record|platform|file)[.:] ?(?=[a-z]+_|content|name)/g;
const FILE_NAME = /(\S+\.(?:csv|tsv|txt|xlsx))/i;

// What is in quotes, and a file's name, is the user's own text.
function outsideUsersText(text: string, change: (part: string) => string): string {
  const outside = (pattern: RegExp, inner: typeof change) => (whole: string) =>
    whole
      .split(pattern)
      .map((part, index) => (index % 2 ? part : inner(part)))
      .join("");
  return outside(QUOTED, outside(FILE_NAME, change))(text);
}

function plainLine(line: string): string {
  const [cause = "", ...advice] = outsideUsersText(line, (part) =>
    part.replaceAll("; ", "\0"),
  ).split("\0");
  const unquoted = (clause: string): string => clause.replace(new RegExp(QUOTED, "g"), "");
  const kept = [cause, ...advice.filter((clause) => !FOR_PROGRAMMERS.test(unquoted(clause)))];
  const words = outsideUsersText(kept.join("; "), (part) =>
    part
      .replace(FIELD_PATH, "")
      .replace(/ (?:of|with) `[^`]*`/g, "")
      .replace(FLAG, (flag) => (CONTROLS[flag] ? `“${CONTROLS[flag]}”` : flag))
      .replace(/\bmax_score\b/g, "full marks")
      .replace(/\boccurred_at\b/g, "time")
      .replace(/(?<=[a-z])_(?=[a-z])/g, " "),
  );
  const flags = unquoted(advice.join(" ")).match(FLAG) ?? [];
  const controls = [...new Set(flags.flatMap((flag) => CONTROLS[flag] ?? []))];
  const hint = controls.length > 0 ? ` Look at “${controls.join("” or “")}” on this page.` : "";
  const startsWithFile = /^[^:;"]*\.(csv|tsv|txt|xlsx)\b/i.test(words);
  return `${startsWithFile ? words : capitalised(words)}${/[.?]$/.test(words) ? "" : "."}${hint}`;
}

export const inPlainWords = (message: string): string =>
  message.split("\n").map(plainLine).join("\n");
