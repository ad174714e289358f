// The building blocks of the page. All text goes in as text nodes, so none of it is ever read as markup.
"use strict";

// A longer table shows the rest on request.
const FIRST_ROWS = 12;

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function heading(text) {
  return element("h2", { tabindex: -1 }, text);
}

function hint(...children) {
  return element("p", { class: "hint" }, ...children);
}

function warning(text) {
  return element("p", { class: "warning" }, text);
}

// Three digits, as in the printed tables.
function shown(number) {
  if (number === null || number === undefined) return "";
  return Math.abs(number) >= 99.95 || number === 0 ? number.toFixed(0) : number.toPrecision(3);
}

function capitalised(text) {
  return text[0].toUpperCase() + text.slice(1);
}

function distinct(values) {
  return [...new Set(values)];
}

// Columns of a table: the name in the query, the heading, and what makes a cell from the value and its row.
const text = (name, title, make = (value) => String(value ?? "")) => ({ name, title, make });
const figure = (name, title) => text(name, title, shown);
const flag = (name, title) => text(name, title, (isSet) => (isSet ? "yes" : ""));

// `mark` may give a row's attributes.
function table(columns, rows, mark = () => ({})) {
  const body = element("tbody", {});
  const more = element("button", { type: "button" }, `Show all ${rows.length} rows`);
  let order = rows;
  const fill = () => {
    const cell = ({ name, title, make }, row) => {
      const isLong = /\S{24}/.test(row[name]);
      return element("td", { "data-heading": title, class: isLong ? "long" : "" }, make(row[name], row));
    };
    const lines = (more.hidden ? order : order.slice(0, FIRST_ROWS)).map((row) =>
      element("tr", mark(row), ...columns.map((column) => cell(column, row))));
    body.replaceChildren();
    for (const line of lines) body.append(line);
  };
  const headings = columns.map(({ name, title }) => {
    const own = element("th", { tabindex: 0, scope: "col", "data-column": name }, title);
    const sort = () => {
      const sign = own.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headings) other.removeAttribute("aria-sort");
      own.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      order = [...rows].sort((a, b) => (a[name] === null) - (b[name] === null) || sign * compare(a[name], b[name]));
      fill();
    };
    own.addEventListener("click", sort);
    own.addEventListener("keydown", (event) => event.key === "Enter" && sort());
    return own;
  });
  more.hidden = rows.length <= FIRST_ROWS + 3;
  more.addEventListener("click", () => {
    more.hidden = true;
    fill();
    body.rows[FIRST_ROWS].querySelector("a")?.focus();
  });
  fill();
  return element("div", { class: "rows" }, element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body), more);
}

function compare(a, b) {
  return typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b;
}

// Empties a section, and frees its charts.
function cleared(id) {
  const section = document.getElementById(id);
  for (const drawn of section.querySelectorAll(".chart")) echarts.dispose(drawn);
  section.replaceChildren();
  return section;
}
