// All cells at once: the heat map of winners, their table, the outliers and the findings.
"use strict";

// Below this many pixels a square cannot be read.
const NARROWEST_SQUARE = 30;
const SIGNS = [
  [/=/, "=B", "ties with B"],
  [/\+/, "+3", "ties with three others"],
  [/\?/, "?", "too few runs to test"],
  [/\*/, "*", "no rival competed"],
  [/–/, "–", "no winner, as where the step was not performed"],
];

const variantColumn = text("variant_name", "Variant", (name, row) => (name === null ? "" : `${row.letter}  ${name}`));
const cellColumn = text("cell", "Cell", (cell) => link(cell, { cell, run: null }));

async function drawOverview(section, { request, variants, cells, words, unit, cell: selected }) {
  section.append(heading(`Winners by ${words}`));
  const columns = ["cell", "np", "nc", "letter", "variant_name", "median", "n", "sign", "contest"];
  const { rows, box, problem } = await answer({ ...request("winners"), columns });
  if (rows.length === 0) {
    section.append(problem ? warning(problem) : hint(cells.length > 0 ? "No resize of these runs has this metric." : "These runs have no resize."));
    return;
  }
  section.append(hint(`${engine.rules.winner.replace("$metric", () => words)}, with its median${unit}. Tied are those ${engine.rules.ties}. Choose a cell.`));
  if (variants.some((own) => own.has_codes)) {
    section.append(warning("The runs do not show how their strategies are coded. Give the dialect, C or D, for names in place of codes."));
  }
  section.append(...heatMap(rows, variants, selected, section.clientWidth - 32));
  const key = variants.map((own) =>
    element("span", { title: own.full_name }, element("b", { style: `background: ${own.colour}66` }, own.letter), own.variant_name,
      own.unsaid_words ? ` (${own.unsaid_words})` : ""));
  const signs = SIGNS.filter(([pattern]) => rows.some((row) => pattern.test(row.sign)))
    .map(([, sign, meaning]) => element("span", {}, element("b", {}, sign), meaning));
  const shared = variants[0].shared_words ? `All variants: ${variants[0].shared_words}. ` : "";
  section.append(
    element("div", { class: "key" }, ...key), element("div", { class: "key" }, ...signs),
    hint(`${shared}Rows are the processes before the resize, and columns those after it. A bar shows the median, on a log scale.`), box);
}

function heatMap(rows, variants, selected, width) {
  const sizes = (side) => distinct(rows.map((row) => row[side])).sort((a, b) => a - b);
  const [before, after] = [sizes("np"), sizes("nc")];
  const room = (width - 36) / after.length;
  const isNarrow = room < 50;
  const logarithms = rows.filter((row) => row.median > 0).map((row) => Math.log(row.median));
  const [least, greatest] = [Math.min(...logarithms), Math.max(...logarithms)];
  const at = (row, column) => `grid-area: ${row + 1} / ${column + 1}`;
  const squares = rows.map((row) => {
    const colour = variants.find((own) => own.letter === row.letter)?.colour ?? "#cccccc";
    // The scale spans a factor of two at least, or noise would look large.
    const share = 1 - (greatest - Math.log(row.median)) / Math.max(greatest - least, Math.LN2);
    const bar = row.median > 0 ? element("i", { style: `width: ${8 + 80 * share}%` }) : "";
    const figures = isNarrow && row.median ? Number(row.median.toPrecision(2)).toString().replace(/^0/, "") : shown(row.median);
    const title = [row.cell, row.variant_name, row.median && `median ${shown(row.median)} of ${row.n} runs`, row.contest].filter(Boolean).join(", ");
    return link([element("b", {}, (row.letter ?? "") + row.sign), figures, bar], { cell: row.cell, run: null }, {
      style: `${at(1 + before.indexOf(row.np), 1 + after.indexOf(row.nc))}; background: ${colour}66`, title, "aria-label": title,
      ...(row.cell === selected ? { "aria-current": "true" } : {}),
    });
  });
  const labels = [
    ...after.map((size, index) => element("span", { class: "size", style: at(0, 1 + index) }, size)),
    ...before.map((size, index) => element("span", { class: "size", style: at(1 + index, 0) }, size)),
  ];
  const style = `grid-template-columns: auto repeat(${after.length}, minmax(${NARROWEST_SQUARE}px, 1fr))`;
  const map = element("div", { class: "wide" }, element("div", { id: "heatmap", class: `heatmap ${isNarrow ? "narrow" : ""}`, style }, ...labels, ...squares));
  return room < NARROWEST_SQUARE ? [warning(`Scroll sideways to see all ${after.length} columns.`), map] : [map];
}

async function drawWinners(section, { request, unit }) {
  const columns = [cellColumn, variantColumn, figure("median", `Median${unit}`), text("n", "n"), text("contest", "Contest")];
  const { rows, block } = await tabled(request("winners"), columns, { others: ["letter"] });
  section.hidden = rows.length === 0;
  section.append(heading("Every cell"), block);
}

async function drawOutliers(section, { request, unit }) {
  const columns = [
    text("address", "Run", (run, row) => link(run, { cell: row.cell, run })), text("cell", "Cell"), variantColumn,
    figure("value", `Value${unit}`), figure("median", `Median${unit}`), figure("score", "Score"),
  ];
  const farthestFirst = { ...request("values", { is_outlier: true }), descending: "score" };
  const { block } = await tabled(farthestFirst, columns, { others: ["letter", "run_id"] });
  const meaning = "Runs far from the others of their cell and variant. The score is that distance in robust standard deviations.";
  section.append(heading("Outliers"), hint(meaning), block);
}

async function drawFindings(section) {
  const columns = [text("severity", "Severity"), text("kind", "Kind"), text("campaign", "Campaign"), text("place", "Place"), text("detail", "Detail")];
  const { block } = await tabled({ card: "findings" }, columns, { ifEmpty: "No errors, warnings, gaps or duplicates." });
  section.append(heading("Findings"), block);
}
