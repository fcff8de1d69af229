// Chooses the files to draw, and the row and column of each. It does not touch the DOM.

const RELATIONS = ["reverse", "sibling", "forward"];
const FITS_WHOLE = 28;
const FIRST_DRAWN = 18;
const MOST_BUNDLES = 5;
const SAME_FOLDER_AGAIN = 0.85;

function linked(nodes) {
  for (const node of nodes) {
    node.parent = node.parent === null ? null : nodes[node.parent];
    node.parent?.children.push(node);
    node.children = [];
    node.folder = node.path.slice(0, node.path.lastIndexOf("/") + 1);
    node.searched = [node.path, ...node.names].join("\n").toLowerCase();
  }
  return nodes;
}

function withAncestors(nodes) {
  const found = new Set();
  for (let node of nodes) for (; node && !found.has(node); node = node.parent) found.add(node);
  return found;
}

function withDescendants(nodes) {
  return nodes.flatMap((node) => [node, ...withDescendants(node.children)]);
}

// Picks the nearest, most certain files, spread over the top folders so that many tests do not hide the code.
function firstDrawn(nodes) {
  if (nodes.length <= FITS_WHOLE) return new Set(nodes);
  const taken = new Map();
  const ranked = nodes
    .filter((node) => node.parent)
    .map((node) => {
      const key = `${node.relation} ${node.isTest} ${node.folder.split("/")[0]}`;
      taken.set(key, (taken.get(key) ?? 0) + 1);
      const weight = (node.isTest && !node.turn ? 0.3 : 1) * (node.parent.parent ? 0.5 : 1);
      return { node, rank: node.confidence * weight * SAME_FOLDER_AGAIN ** taken.get(key) };
    });
  const best = ranked.sort((a, b) => b.rank - a.rank).slice(0, FIRST_DRAWN);
  return withAncestors([...nodes.filter((node) => !node.parent), ...best.map(({ node }) => node)]);
}

function grouped(nodes, keyOf) {
  const groups = new Map();
  for (const node of nodes) {
    const key = keyOf(node);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(node);
  }
  return [...groups.values()];
}

function leadingFolders(node, depth) {
  return node.folder
    .split("/")
    .slice(0, -1)
    .slice(0, depth)
    .map((part) => `${part}/`)
    .join("");
}

function commonFolder(nodes) {
  let folder = nodes[0].folder;
  while (!nodes.every((node) => node.folder.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, "");
  return folder;
}

// Groups the files that are not drawn into a few bundles: by relation, then by folder, as deep as keeps them few.
function bundles(hidden, most) {
  let groups = grouped(hidden, (node) => node.relation);
  for (let depth = 1; depth <= 6; depth++) {
    const finer = grouped(hidden, (node) => `${node.relation} ${leadingFolders(node, depth)}`);
    if (finer.length > most) break;
    groups = finer;
  }
  return groups.map((members) => ({
    members,
    relation: members[0].relation,
    folder: commonFolder(members),
    beyond: withDescendants(members).length - members.length,
  }));
}

// A file shares its row with its first child, so that the targets and the most certain chains are at the top.
function laidOut(nodes, drawn, offersMore) {
  const cells = [];
  let row = 0;
  function place(content, from, column) {
    const cell = { ...content, from, column, row };
    cells.push(cell);
    const children = content.node?.children ?? [];
    const hidden = offersMore ? children.filter((child) => !drawn.has(child)) : [];
    const boxed = (bundle) => (bundle.members.length > 1 ? { bundle } : { node: bundle.members[0] });
    const next = [
      ...children.filter((child) => drawn.has(child)).map((node) => ({ node })),
      ...bundles(hidden, column ? 1 : MOST_BUNDLES).map(boxed),
    ];
    const order = (one) => RELATIONS.indexOf((one.node ?? one.bundle).relation);
    for (const one of next.sort((a, b) => order(a) - order(b))) place(one, cell, column + 1);
    if (!next.length) row++;
  }
  for (const node of nodes) if (!node.parent && drawn.has(node)) place({ node }, null, 0);
  return cells;
}
