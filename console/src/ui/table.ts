import { type Child, h } from "./dom.ts";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => Child;
  numeric?: boolean;
  // Left out on a small screen.
  minor?: boolean;
  // Users' text, which may break anywhere so that it cannot push the other columns away.
  loose?: boolean;
}

// Lets wide content scroll sideways, by keyboard too.
export const scroller = (label: string, content: Child): HTMLElement =>
  h("div", { class: "scroller", tabindex: 0, role: "group", "aria-label": label }, content);

export function table<Row>(
  label: string,
  rows: Row[],
  wanted: (Column<Row> | false)[],
): HTMLElement {
  const columns = wanted.filter((column) => column !== false);
  const classOf = ({ numeric, minor, loose }: Column<Row>): string =>
    `${numeric ? "numeric" : ""} ${minor ? "minor" : ""} ${loose ? "loose" : ""}`;
  const titles = columns.map((column) => h("th", { class: classOf(column) }, column.title));
  const cellsOf = (row: Row): Child =>
    columns.map((column) => h("td", { class: classOf(column) }, column.cell(row)));
  const body = rows.map((row) => h("tr", {}, cellsOf(row)));
  return scroller(
    label,
    h("table", { class: "table" }, h("thead", {}, h("tr", {}, titles)), h("tbody", {}, body)),
  );
}
