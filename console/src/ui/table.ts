import { type Child, h } from "./dom.ts";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => Child;
  numeric?: boolean;
  // Left out on a small screen.
  minor?: boolean;
}

// Lets wide content scroll sideways, by keyboard too.
export const scroller = (label: string, content: Child): HTMLElement =>
  h("div", { class: "scroller", tabindex: 0, role: "group", "aria-label": label }, content);

export function table<Row>(label: string, rows: Row[], columns: Column<Row>[]): HTMLElement {
  const classOf = ({ numeric, minor }: Column<Row>): string =>
    `${numeric ? "numeric" : ""} ${minor ? "minor" : ""}`;
  const titles = columns.map((column) => h("th", { class: classOf(column) }, column.title));
  const cellsOf = (row: Row): Child =>
    columns.map((column) => h("td", { class: classOf(column) }, column.cell(row)));
  const body = rows.map((row) => h("tr", {}, cellsOf(row)));
  return scroller(
    label,
    h("table", { class: "table" }, h("thead", {}, h("tr", {}, titles)), h("tbody", {}, body)),
  );
}
