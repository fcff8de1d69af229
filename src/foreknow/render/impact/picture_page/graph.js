// Draws cells as boxes, with a line from each to its parent.

const MARGIN = 20;
const ROW = 29;
const BOX_HEIGHT = 24;
const COLUMN_GAP = 36;
const WIDEST_BOX = 380;

function fileBox(node, view) {
  const notes = [
    node.turn && element("span", "tag test", `run #${node.turn}`),
    ["sibling", "forward"].includes(node.relation) && element("span", "tag", node.relation),
    node.guessed && element("span", "tag", "guess"),
    node.relation !== "target" && element("span", "", percent(node)),
  ];
  const box = button(
    `box file ${node.relation}`,
    () => view.select(node),
    element("span", "folder", element("bdi", "", node.folder)),
    element("span", "name", node.path.slice(node.folder.length)),
    element("span", "notes", notes),
  );
  box.title = node.path;
  box.classList.toggle("context", node.relation !== "target" && !view.matches(node));
  return box;
}

function bundleBox(bundle, view) {
  const where = bundle.folder && ` in ${bundle.folder}`;
  const what = counted(bundle.members.length, bundle.relation === "reverse" ? "file" : `${bundle.relation} file`);
  const label = `+ ${what}${where}${bundle.beyond ? `, ${bundle.beyond} beyond` : ""}`;
  const box = button(`box more ${bundle.relation}`, () => view.reveal(bundle.members), element("span", "name", label));
  box.title = label;
  return box;
}

function line(cell, lefts, widths) {
  const { from } = cell;
  const [x1, x2] = [lefts[from.column] + widths[from.column], lefts[cell.column]];
  const [y1, y2] = [from.row, cell.row].map((row) => MARGIN + row * ROW + BOX_HEIGHT / 2);
  const x = (x1 + x2) / 2;
  const bend = y1 === y2 ? "" : `H${x - 8} Q${x} ${y1} ${x} ${y1 + 8} V${y2 - 8} Q${x} ${y2} ${x + 8} ${y2}`;
  const kind = cell.bundle
    ? `${cell.bundle.relation} more`
    : `${cell.node.relation}${cell.node.guessed ? " guessed" : ""}`;
  return shape("path", { d: `M${x1} ${y1} ${bend} H${x2}`, class: kind });
}

function drawGraph(graph, cells, view) {
  const lines = shape("svg", { "aria-hidden": "true" });
  graph.replaceChildren(lines);
  for (const cell of cells) {
    cell.box = cell.node ? fileBox(cell.node, view) : bundleBox(cell.bundle, view);
    graph.append(cell.box);
  }
  // Measure all before moving any, or the browser recomputes the layout for each one.
  const widths = [];
  for (const { box, column } of cells) {
    widths[column] = Math.min(WIDEST_BOX, Math.max(widths[column] ?? 0, box.offsetWidth + 2));
  }
  const lefts = [MARGIN];
  for (const width of widths) lefts.push(lefts.at(-1) + width + COLUMN_GAP);
  for (const cell of cells) {
    const top = MARGIN + cell.row * ROW;
    Object.assign(cell.box.style, {
      left: `${lefts[cell.column]}px`,
      top: `${top}px`,
      width: `${widths[cell.column]}px`,
    });
    if (cell.from) lines.append((cell.line = line(cell, lefts, widths)));
  }
  graph.style.width = `${lefts.at(-1)}px`;
  graph.style.height = `${2 * MARGIN + ((cells.at(-1)?.row ?? 0) + 1) * ROW}px`;
}

function traceSelection(cells, selected) {
  const chain = withAncestors([selected]);
  for (const cell of cells) {
    cell.line?.classList.toggle("traced", chain.has(cell.node));
    cell.box.setAttribute("aria-current", cell.node === selected);
  }
}
