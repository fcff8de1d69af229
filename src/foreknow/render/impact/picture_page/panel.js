// The side panel: the evidence for one file, or an overview.

const MEANINGS = {
  target: "holds what changes",
  reverse: "depends on the change, so it may break",
  sibling: "shares a dependency with the change",
  forward: "is used by the change",
};

function part(heading, tag, items) {
  return items.length
    ? [
        element("h3", "", heading),
        element(
          tag,
          "",
          items.map((item) => element("li", "", item)),
        ),
      ]
    : [];
}

function meaning(relation) {
  return [element("strong", `tag ${relation}`, relation), `: ${MEANINGS[relation]}`];
}

function located(path, line) {
  return element("code", "where", line ? `${path}:${line}` : path);
}

function evidence(node, view) {
  const step = (link) => [element("code", "", link.name || "the file"), ` ${link.tie}`, located(link.path, link.line)];
  const guess = node.guessed ? ", and a guess: the type of a receiver is unknown" : "";
  return [
    button("link back", () => view.select(null), "\u2190 overview"),
    element("h2", "", node.path),
    element("p", "", meaning(node.relation)),
    node.relation !== "target" && element("p", "", `Confidence ${percent(node)}${guess}.`),
    ...part("How the change gets here", "ol", node.chain.map(step)),
    ...part(
      "Definitions",
      "ul",
      node.names.map((name) => element("code", "", name)),
    ),
  ];
}

function overview(data, view) {
  const byPath = new Map(data.nodes.map((node) => [node.path, node]));
  const test = (path) => (byPath.has(path) ? button("link", () => view.select(byPath.get(path)), path) : located(path));
  const mention = (one) => [element("code", "", one.name), ` in ${one.kind}`, located(one.path, one.line)];
  const present = RELATIONS.filter((relation) => data.nodes.some((node) => node.relation === relation));
  const hint = "Each file hangs from the one through which the change reaches it. Select a file for the evidence.";
  return [
    element("h3", "", "Overview"),
    element("p", "", present.length ? hint : "The graph leads to no other file."),
    ...present.map((relation) => element("p", "", meaning(relation))),
    ...part("Notes", "ul", data.notes),
    ...part(
      "Tests to run first",
      "ol",
      data.tests.filter((path) => view.found(byPath.get(path)?.searched ?? path)).map(test),
    ),
    ...part("Mentioned in", "ul", data.mentions.filter((one) => view.found(one.path)).map(mention)),
  ];
}

function drawPanel(panel, data, view, selected) {
  panel.replaceChildren(element("div", "", selected ? evidence(selected, view) : overview(data, view)));
  panel.scrollTop = 0;
}
