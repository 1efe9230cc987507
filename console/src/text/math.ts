// Turns LaTeX into MathML, which the browser draws without fonts or inline styles of ours.
/*! Includes KaTeX. Copyright (c) 2013-2020 Khan Academy and other contributors. MIT License. */
import katex from "katex";
import { h } from "../ui/dom.ts";

// KaTeX's limit on expansions does not stop every loop that a text's own macros can make. The last
// four write to the browser's log or need an inline style.
const DISABLED =
  `def gdef edef xdef let futurelet global long newcommand renewcommand providecommand
  message errmessage show fcolorbox`.split(/\s+/);
const MACROS = {
  ...Object.fromEntries(DISABLED.map((name) => [`\\${name}`, "\\disabled"])),
  "\\pmb": "\\boldsymbol",
};

// Not alignat, which makes as many columns as the text asks for.
const OTHER_ENVIRONMENT =
  /\\begin(?!\{(?:[pbBvV]?matrix|smallmatrix|d?array|[dr]?cases|align(?:ed)?|gather(?:ed)?|equation|split)\*?\})/;

// Deeper formulas take the browser too long to lay out.
const TOO_DEEP = Array(40).fill("*").join(">");

const DOUBLE_STRUCK: Record<string, string> = {
  C: "ℂ",
  H: "ℍ",
  N: "ℕ",
  P: "ℙ",
  Q: "ℚ",
  R: "ℝ",
  Z: "ℤ",
};

// Returns nothing for LaTeX that is faulty or past the limits.
export function renderMath(tex: string, isBlock: boolean): HTMLElement | undefined {
  if (OTHER_ENVIRONMENT.test(tex)) return undefined;
  const element = h("span", { class: isBlock ? "formula block" : "formula" });
  try {
    katex.render(tex, element, {
      output: "mathml",
      displayMode: isBlock,
      trust: false,
      strict: "ignore",
      maxExpand: 200,
      maxSize: 5,
      macros: { ...MACROS },
    });
  } catch {
    return undefined;
  }
  // Chromium ignores this attribute, and would show the real numbers as a plain R.
  for (const set of element.querySelectorAll("mi[mathvariant=double-struck]")) {
    set.textContent = set.textContent.replace(
      /[A-Z]/g,
      (letter) => DOUBLE_STRUCK[letter] ?? letter,
    );
  }
  return element.querySelector(TOO_DEEP) ? undefined : element;
}
