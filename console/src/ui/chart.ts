import { percent } from "../format.ts";
import { type Child, h, svg } from "./dom.ts";
import { calendarTicks, numberTicks, type Tick } from "./ticks.ts";

export interface ChartPoint {
  x: number;
  value: number;
  lower?: number;
  upper?: number;
  // What the chart says when the point is chosen.
  text: string;
}

export interface ChartOptions {
  title: string;
  // Words for a place on the horizontal axis. Without them, it is a calendar in milliseconds.
  xLabel?: (x: number) => string;
  yLabel?: (value: number) => string;
  xRange?: [number, number];
  yRange?: [number, number];
  // A dashed line, by its heights at the two ends.
  guide?: [number, number];
}

const inPercent = (at: number, [from, to]: [number, number]): number =>
  to > from ? (100 * (at - from)) / (to - from) : 50;

// A line with the band of its intervals. It stretches with the page, but its text does not. A finger,
// the mouse or the arrow keys choose a point.
export function chart(points: ChartPoint[], options: ChartOptions): Child {
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last) return undefined;
  const {
    title,
    xLabel,
    yLabel = percent,
    xRange = [first.x, last.x],
    yRange = [0, 1],
    guide,
  } = options;
  const left = (x: number): number => inPercent(x, xRange);
  const top = (value: number): number => 100 - inPercent(value, yRange);
  const trace = (key: "value" | "lower" | "upper"): string[] =>
    points.map((point) => `${left(point.x)},${top(point[key] ?? point.value)}`);
  const rule = (from: number, to: number, className: string): Child =>
    svg("line", { class: className, x1: 0, x2: "100%", y1: `${top(from)}%`, y2: `${top(to)}%` });
  const mark = ([x, label]: Tick): Child => {
    const at = `${left(x)}%`;
    const side = left(x) > 92 ? "end" : left(x) < 4 ? "start" : "middle";
    return [
      svg("line", { class: "grid", x1: at, x2: at, y1: 0, y2: "100%" }),
      svg("text", { class: `tick-label ${side}`, x: at, y: "100%", dy: 14 }, label),
    ];
  };

  const cursor = svg("circle", { r: 4 });
  const reading = h("p", { class: "reading", "aria-hidden": "true" });
  let chosen = 0;
  const choose = (index: number): void => {
    chosen = Math.max(0, Math.min(points.length - 1, index));
    const { x, value, text } = points[chosen] ?? last;
    cursor.setAttribute("cx", `${left(x)}%`);
    cursor.setAttribute("cy", `${top(value)}%`);
    reading.textContent = text;
    plot.ariaValueNow = `${chosen}`;
    plot.ariaValueText = text;
  };
  const chooseNearest = ({ clientX }: PointerEvent): void => {
    const box = plot.getBoundingClientRect();
    const distances = points.map(({ x }) =>
      Math.abs(left(x) - inPercent(clientX, [box.left, box.right])),
    );
    choose(distances.lastIndexOf(Math.min(...distances)));
  };
  const onkeydown = (event: KeyboardEvent): void => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!step) return;
    event.preventDefault();
    choose(chosen + step);
  };
  const plot = h(
    "div",
    {
      role: "slider",
      tabindex: 0,
      "aria-label": title,
      "aria-valuemin": 0,
      "aria-valuemax": points.length - 1,
      onkeydown,
      onpointerdown: chooseNearest,
      onpointermove: chooseNearest,
    },
    svg(
      "svg",
      { "aria-hidden": "true" },
      numberTicks(...yRange, yLabel).map(([value, label]) => [
        rule(value, value, "grid"),
        svg("text", { x: -8, y: `${top(value)}%` }, label),
      ]),
      (xLabel ? numberTicks(...xRange, xLabel) : calendarTicks(...xRange)).map(mark),
      guide && rule(...guide, "guide"),
      svg(
        "svg",
        { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
        svg("polygon", { points: [...trace("upper"), ...trace("lower").reverse()].join(" ") }),
        svg("polyline", { points: trace("value").join(" ") }),
      ),
      cursor,
    ),
  );
  choose(Infinity);
  return h("div", { class: "chart" }, plot, reading);
}

export const wholeNumber = (x: number): string =>
  Number.isInteger(x) ? x.toLocaleString("en") : "";

export function legend(entries: [kind: "line" | "band" | "dashes", meaning: string][]): Child {
  const entry = ([kind, meaning]: [string, string]): Child =>
    h("span", {}, h("span", { class: `swatch ${kind}` }), meaning);
  return h("p", { class: "legend" }, entries.map(entry));
}
