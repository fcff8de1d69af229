// The state of the view, and the controls that change it.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const nodes = linked(data.nodes);
const impacted = nodes.filter((node) => node.relation !== "target");
const state = { drawn: firstDrawn(nodes), only: "", terms: [], selected: null, cells: [] };

const isOfKind = (node, kind) => (kind === "test" ? node.turn > 0 : node.relation === kind);

const view = {
  found: (text) => state.terms.every((term) => text.toLowerCase().includes(term)),
  matches: (node) => view.found(node.searched) && (!state.only || isOfKind(node, state.only)),
  reveal(members) {
    for (const node of withAncestors(members)) state.drawn.add(node);
    draw();
    boxOf(members[0]).focus({ preventScroll: true });
  },
  select(node) {
    state.selected = node;
    if (node && !boxOf(node)) {
      if (!view.matches(node)) narrow("", "");
      view.reveal([node]);
    }
    drawSelection();
    if (node) boxOf(node).scrollIntoView({ block: "nearest", inline: "nearest" });
  },
};

function boxOf(node) {
  return state.cells.find((cell) => cell.node === node)?.box;
}

function draw() {
  const isNarrowed = Boolean(state.only || state.terms.length);
  const wanted = isNarrowed ? nodes.filter(view.matches) : nodes.filter((node) => state.drawn.has(node));
  state.cells = laidOut(nodes, withAncestors(wanted), !isNarrowed);
  drawGraph(byId("graph"), state.cells, view);
  const [count, verb] = isNarrowed
    ? [wanted.length, "match"]
    : [state.cells.filter((cell) => cell.node).length, "drawn"];
  byId("status").textContent = `${count} of ${counted(nodes.length, "file")} ${verb}`;
  for (const filter of byId("filters").children) filter.setAttribute("aria-pressed", filter.value === state.only);
  drawSelection();
}

function drawSelection() {
  traceSelection(state.cells, state.selected);
  drawPanel(byId("panel"), data, view, state.selected);
}

function narrow(only, text) {
  if (byId("search").value !== text) byId("search").value = text;
  Object.assign(state, { only, terms: text.toLowerCase().split(/\s+/).filter(Boolean) });
  if (state.selected && !view.matches(state.selected)) state.selected = null;
  draw();
  byId("viewport").scrollTo(0, 0);
}

function startOver(drawn) {
  Object.assign(state, { drawn, selected: null });
  narrow("", "");
}

function subject() {
  const targets = nodes.filter((node) => node.relation === "target");
  const names = targets.flatMap((node) => (node.names.length ? node.names : [node.path]));
  return names.slice(0, 4).join(", ") + (names.length > 4 ? ` and ${names.length - 4} more` : "") || "no change";
}

for (const kind of [...RELATIONS, "test"]) {
  const count = impacted.filter((node) => isOfKind(node, kind)).length;
  const toggle = () => narrow(state.only === kind ? "" : kind, byId("search").value);
  const label = kind === "test" ? `${counted(count, kind)} to run` : `${count} ${kind}`;
  if (count) byId("filters").append(Object.assign(button(kind, toggle, label), { value: kind }));
}
byId("search").addEventListener("input", (event) => narrow(state.only, event.target.value));
byId("expand").addEventListener("click", () => startOver(new Set(nodes)));
byId("reset").addEventListener("click", () => startOver(firstDrawn(nodes)));
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  } else if (event.key === "Escape") {
    view.select(null);
  }
});
byId("subject").textContent = subject();
document.title = `Blast radius of ${subject()}`;
draw();
