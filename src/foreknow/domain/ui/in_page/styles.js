// Computed styles and text, for the design gate and for contrast.

const SIDES = ["top", "right", "bottom", "left"];
const CORNERS = ["top-left", "top-right", "bottom-right", "bottom-left"];
const ALWAYS = [
  "background-color",
  "background-image",
  "box-shadow",
  "row-gap",
  "column-gap",
  ...SIDES.flatMap((side) => [`margin-${side}`, `padding-${side}`]),
  ...CORNERS.map((corner) => `border-${corner}-radius`),
];
const TYPED = "textarea, select, input:not([type=checkbox], [type=radio], [type=range], [type=color], [type=image])";

const ownText = (element) =>
  [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());

// Each distinct value that the page's author set. Browser defaults are found on an unstyled twin, and left out.
function declared() {
  const host = document.createElementNS("http://www.w3.org/1999/xhtml", "div");
  host.style.cssText = "all: initial !important; position: fixed !important; visibility: hidden !important";
  const shadow = host.attachShadow({ mode: "closed" });
  const shown = everything().filter(isShown);
  document.documentElement.append(host);
  const rootSize = parseFloat(style(document.documentElement).fontSize);
  const twins = new Map();
  const found = new Map();
  for (const element of shown) {
    const own = style(element);
    const traits = ["type", "href", "disabled"].filter((name) => element.hasAttribute(name));
    const tag =
      element.namespaceURI.endsWith("xhtml") && /^[a-z0-9]+$/.test(element.localName) ? element.localName : "span";
    const key = [tag, traits, element.getAttribute("type"), own.fontSize, own.colorScheme].join();
    if (!twins.has(key)) {
      const twin = document.createElementNS(host.namespaceURI, tag);
      for (const name of traits) twin.setAttribute(name, name === "href" ? "#" : element.getAttribute(name));
      twin.style.cssText = `font-size: ${own.fontSize}; color-scheme: ${own.colorScheme}`;
      const holder = /^t[dh]$/.test(tag) ? shadow.appendChild(document.createElement("table")).insertRow() : shadow;
      twins.set(key, holder.appendChild(twin).computedStyleMap());
    }
    const names = [...ALWAYS];
    if (ownText(element).length || element.matches(TYPED)) names.push("color", "font-family");
    for (const side of SIDES) {
      const border = own.getPropertyValue(`border-${side}-color`);
      if (parseFloat(own.getPropertyValue(`border-${side}-width`)) && border !== own.color)
        names.push(`border-${side}-color`);
    }
    const computed = element.computedStyleMap(); // keeps `auto` and percentages, which getComputedStyle turns into pixels
    const above = outwards(element)[1];
    for (const name of names) {
      const value = String(computed.get(name));
      const size = parseFloat(own.fontSize);
      const id = [name.split("-")[0], name.endsWith("radius"), value, size].join();
      if (found.has(id) || value === String(twins.get(key).get(name))) continue;
      if (["color", "font-family"].includes(name) && above && isBrowsers(element, name, value, twins)) continue;
      found.set(id, { ...place(element), name, value, size, rootSize });
    }
  }
  host.remove();
  return [...found.values()];
}

// Whether the value is a browser default, inherited from an ancestor such as a link or a button.
function isBrowsers(element, name, value, twins) {
  const tags = outwards(element)
    .slice(1)
    .map((one) => one.localName);
  return [...twins].some(([key, twin]) => tags.includes(key.split(",")[0]) && String(twin.get(name)) === value);
}

// Each visible text that is not disabled, with its colour, size, boxes and background layers.
function texts() {
  const found = [];
  const modal = document.querySelector(":modal");
  for (const element of everything(modal ?? document)) {
    const isTyped = element.matches(TYPED);
    const nodes = isTyped ? [] : ownText(element);
    const words = isTyped ? element.value || element.placeholder : nodes.map((node) => node.data).join(" ");
    if (!/[\p{L}\p{N}]/u.test(words ?? "") || !isShown(element)) continue;
    const chain = outwards(element);
    const isOff = (one) => one.matches(":disabled, [aria-disabled=true], [inert]") || one.control?.disabled;
    if (chain.some(isOff)) continue;
    const own = style(element, isTyped && !element.value ? "::placeholder" : null);
    const boxes = isTyped
      ? [element.getBoundingClientRect()]
      : nodes.flatMap((node) => {
          const range = document.createRange();
          range.selectNodeContents(node);
          return [...range.getClientRects()];
        });
    if (!boxes.length || isCovered(element, boxes[0])) continue;
    found.push({
      ...place(element),
      words: words.trim().replace(/\s+/g, " ").slice(0, 30),
      color: element instanceof SVGElement ? own.fill : own.webkitTextFillColor,
      size: parseFloat(own.fontSize),
      weight: parseFloat(own.fontWeight),
      boxes: boxes.slice(0, 6).map((box) => [box.left + scrollX, box.top + scrollY, box.width, box.height]),
      layers: chain
        .map((one) => style(one))
        .filter(isLayer)
        .map((layer) => [layer.backgroundColor, +layer.opacity]),
      isPlain: !(element instanceof SVGElement) && chain.every((one) => style(one).backgroundImage === "none"),
      isScrolledAway: chain.slice(1, -1).some((one) => isOutside(boxes[0], one)),
    });
  }
  return found;
}

const isLayer = (own) => own.opacity !== "1" || own.backgroundColor !== "rgba(0, 0, 0, 0)";

function isOutside(box, pane) {
  if (!/auto|scroll/.test(style(pane).overflow)) return false;
  const edge = pane.getBoundingClientRect();
  return box.top >= edge.bottom || box.bottom <= edge.top || box.left >= edge.right || box.right <= edge.left;
}

// Whether a fixed overlay, such as a dialog's backdrop, covers the text.
function isCovered(element, box) {
  const stack = document.elementsFromPoint(box.left + box.width / 2, box.top + box.height / 2);
  const veils = stack.slice(0, Math.max(0, stack.indexOf(element)));
  return veils.some((one) => !element.contains(one) && isLayer(style(one)) && style(one).position === "fixed");
}

// Paints all text in one colour. An empty colour restores the page's own.
function paint(colour) {
  const rule = `*, ::placeholder { -webkit-text-fill-color: ${colour} !important } text, tspan { fill: ${colour} !important }`;
  restyle(colour ? rule : "");
}

// The page's default background in the current colour scheme.
function canvas() {
  const probe = document.documentElement.appendChild(document.createElementNS("http://www.w3.org/1999/xhtml", "div"));
  probe.style.setProperty("background-color", "Canvas", "important");
  const colour = style(probe).backgroundColor;
  probe.remove();
  return colour;
}
