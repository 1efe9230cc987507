// JSON leaves out a number that is 0, and writes a 64-bit integer as a string.
export type Count = number | string | undefined;
export type Real = number | "NaN" | "Infinity" | "-Infinity" | undefined;

export const toNumber = (value: Count): number => Number(value ?? 0);

export const count = (value: Count): string => toNumber(value).toLocaleString("en");

export function plural(value: Count, noun: string): string {
  return `${count(value)} ${noun}${toNumber(value) === 1 ? "" : "s"}`;
}

export const points = (share: Real): number => Math.round(100 * toNumber(share));

export const percent = (share: Real): string => `${points(share)}%`;

export const interval = (lower: Real, upper: Real): string => `${points(lower)}–${percent(upper)}`;

export function signedPoints(share: Real, digits = 0): string {
  const size = Math.abs(100 * toNumber(share)).toFixed(digits);
  return Number(size) === 0 ? size : `${toNumber(share) < 0 ? "−" : "+"}${size}`;
}

export function date(time: string | undefined): string {
  return time ? new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" }) : "";
}

export function dateAndTime(time: string | undefined): string {
  if (!time) return "";
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function duration(start: string, end: string): string {
  const seconds = Math.max(1, Math.round((Date.parse(end) - Date.parse(start)) / 1000));
  return seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const fixed = (value: Real, digits = 2): string =>
  toNumber(value)
    .toFixed(digits)
    .replace(/^-(?=[0.]+$)/, "")
    .replace("-", "−");

// Long names often differ only at their ends.
export function shortened(text: string, most: number): string {
  const letters = [...text];
  if (letters.length <= most) return text;
  return `${letters.slice(0, most / 2).join("")}…${letters.slice(1 - most / 2).join("")}`;
}

export const DAY_MS = 86_400_000;

// The end of the present hour. Unlike the present moment, it is the same for each page of a list.
export function today(): string {
  const hour = DAY_MS / 24;
  return new Date(Math.ceil(Date.now() / hour) * hour - 1).toISOString();
}
