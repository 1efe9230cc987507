import { interval, percent } from "../format.ts";
import { type Child, h, svg } from "./dom.ts";

export interface ChartPoint {
  value: number;
  lower: number;
  upper: number;
  // Where the point is, for the axis.
  label: string;
}

const height = (share: number): number => 100 * (1 - share);

function rule(share: number, className: string): Child {
  const y = `${height(share)}%`;
  return svg("line", { class: className, x1: 0, x2: "100%", y1: y, y2: y });
}

// A line of shares with the band of their intervals. It stretches with the page; its text does not.
export function chart(title: string, series: ChartPoint[], threshold?: number): Child {
  const [first, last] = [series[0], series.at(-1)];
  if (!first || !last) return undefined;
  const points = series.length > 1 ? series : [first, first];
  const step = 100 / (points.length - 1);
  const trace = (key: "value" | "lower" | "upper"): string[] =>
    points.map((point, index) => `${index * step},${height(point[key])}`);
  const describe = (point: ChartPoint): string =>
    `${point.label}: ${percent(point.value)} (${interval(point.lower, point.upper)})`;
  const hotspot = (point: ChartPoint, index: number): Child => {
    const [from, to] = [Math.max(0, (index - 0.5) * step), Math.min(100, (index + 0.5) * step)];
    const area = { class: "hotspot", x: from, width: to - from, height: 100 };
    return svg("rect", area, svg("title", {}, describe(point)));
  };
  const plot = svg(
    "svg",
    { role: "img", "aria-label": `${title}, from ${describe(first)} to ${describe(last)}` },
    [0, 0.5, 1].map((share) => [
      rule(share, "grid"),
      svg("text", { x: -8, y: `${height(share)}%` }, percent(share)),
    ]),
    threshold !== undefined && rule(threshold, "threshold"),
    svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      svg("polygon", { points: [...trace("upper"), ...trace("lower").reverse()].join(" ") }),
      svg("polyline", { points: trace("value").join(" ") }),
      points.map(hotspot),
    ),
    svg("circle", { cx: "100%", cy: `${height(last.value)}%`, r: 4 }),
  );
  const axis = [h("span", {}, first !== last && first.label), h("span", {}, last.label)];
  return h("div", { class: "chart" }, plot, h("div", { class: "axis" }, axis));
}
