// Where an axis has its marks.
import { DAY_MS } from "../format.ts";

export type Tick = [at: number, label: string];

const MAX_TICKS = 5;

export function numberTicks(from: number, to: number, label: (value: number) => string): Tick[] {
  if (to <= from) return [[from, label(from)]];
  const rough = (to - from) / (MAX_TICKS - 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 2.5, 5].find((times) => times * power >= rough) ?? 10);
  const first = Math.ceil(from / step - 1e-9);
  return Array.from({ length: Math.floor(to / step + 1e-9) - first + 1 }, (_, index) => {
    const value = Number(((first + index) * step).toPrecision(12));
    return [value, label(value)];
  });
}

const MINUTE_MS = 60_000;
const CLOCK = { hour: "2-digit", minute: "2-digit" } as const;
// Each unit has its place among the arguments of `new Date`, its rough length, and its round counts.
const UNITS = [
  { place: 4, length: MINUTE_MS, counts: [1, 2, 5, 15, 30], format: CLOCK },
  { place: 3, length: 60 * MINUTE_MS, counts: [1, 3, 6], format: CLOCK },
  {
    place: 2,
    length: DAY_MS,
    counts: [1, 2, 4, 7, 14],
    format: { day: "numeric", month: "short" },
  },
  {
    place: 1,
    length: 30 * DAY_MS,
    counts: [1, 2, 3, 6],
    format: { month: "short", year: "numeric" },
  },
  { place: 0, length: 365 * DAY_MS, counts: [1, 2, 5, 10, 50, 2000], format: { year: "numeric" } },
] as const;

// Round times of the reader's own calendar.
export function calendarTicks(from: number, to: number): Tick[] {
  const steps = UNITS.flatMap((unit) => unit.counts.map((count) => ({ ...unit, count })));
  const step = steps.find(({ length, count }) => (to - from) / (length * count) < MAX_TICKS);
  if (!step) return [];
  const start = new Date(from);
  const parts = [
    start.getFullYear(),
    start.getMonth(),
    start.getDate(),
    start.getHours(),
    start.getMinutes(),
  ];
  const own = parts[step.place] ?? 0;
  const ticks: Tick[] = [];
  for (let value = step.place === 2 ? own : own - (own % step.count); ; value += step.count) {
    const [year = 0, month = 0, day = 1, hour = 0, minute = 0] = [
      ...parts.slice(0, step.place),
      value,
    ];
    const time = new Date(year, month, day, hour, minute);
    if (time.getTime() > to) return ticks;
    if (time.getTime() >= from)
      ticks.push([time.getTime(), time.toLocaleString(undefined, step.format)]);
  }
}
