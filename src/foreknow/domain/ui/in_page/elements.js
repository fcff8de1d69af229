// Helpers for the other scripts. All are joined into one function, so the page sees none of their names.

const numbered = [];
const numbers = new Map();
const style = (element, pseudo) => getComputedStyle(element, pseudo);

function everything(root = document) {
  return [...root.querySelectorAll("*")].flatMap((one) =>
    one.shadowRoot ? [one, ...everything(one.shadowRoot)] : one,
  );
}

// The element and its ancestors, through slots and shadow roots.
function outwards(element) {
  const chain = [];
  for (let one = element; one; one = one.assignedSlot ?? one.parentElement ?? one.getRootNode().host) chain.push(one);
  return chain;
}

function isShown(element) {
  if (style(element).display === "contents") return isShown(outwards(element)[1] ?? document.body);
  const box = element.getBoundingClientRect();
  return (
    element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && box.width > 1 && box.height > 1
  );
}

function selector(element) {
  const steps = [];
  for (const one of outwards(element).slice(0, 4)) {
    if (steps.length && ["body", "html"].includes(one.localName)) break;
    const id = one.getAttribute("id");
    let step =
      one.localName +
      (id
        ? `#${CSS.escape(id)}`
        : [...one.classList]
            .slice(0, 2)
            .map((name) => `.${CSS.escape(name)}`)
            .join(""));
    const siblings = [...(one.parentNode?.children ?? [])].filter((other) => other.localName === one.localName);
    const isLike = (other) => [...one.classList].slice(0, 2).every((name) => other.classList.contains(name));
    if (!id && siblings.filter(isLike).length > 1) step += `:nth-of-type(${siblings.indexOf(one) + 1})`;
    steps.unshift(step);
    if (id) break;
  }
  return steps.join(" > ");
}

// An element's number and selector, by which Python refers to it.
function place(element) {
  if (!numbers.has(element)) {
    numbers.set(element, { element: numbered.push(element) - 1, selector: selector(element) });
  }
  return numbers.get(element);
}

// A constructed style sheet, because a content security policy cannot block one.
const ours = new CSSStyleSheet();
function restyle(css) {
  const still = "transition: none !important; scroll-behavior: auto !important; caret-color: transparent !important";
  ours.replaceSync(`*, ::before, ::after { ${still} } ${css}`);
  for (const root of [
    document,
    ...everything()
      .map((one) => one.shadowRoot)
      .filter(Boolean),
  ]) {
    if (!root.adoptedStyleSheets.includes(ours)) root.adoptedStyleSheets = [...root.adoptedStyleSheets, ours];
  }
}

// Ends all animations, so that text is not measured while it fades in.
function settle() {
  restyle("");
  for (const animation of document.getAnimations()) {
    if (animation.effect?.getComputedTiming().endTime === Infinity) animation.cancel();
    else if (animation.playbackRate && animation.timeline === document.timeline) animation.finish();
  }
  const root = document.documentElement;
  return {
    height: root.scrollHeight,
    frames: everything().filter((one) => one.localName === "iframe" && isShown(one)).length,
  };
}

// The outermost elements that make the page scroll sideways, and by how many pixels.
function overflow() {
  const root = document.documentElement;
  const extra = root.scrollWidth - root.clientWidth;
  if (extra <= 1 || [root, document.body ?? root].some((one) => /hidden|clip/.test(style(one).overflowX))) return [];
  const beyond = new Map();
  for (const element of everything(document.body ?? root).filter(isShown)) {
    const box = element.getBoundingClientRect();
    const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
    const width =
      hasText && style(element).overflowX === "visible" ? Math.max(box.width, element.scrollWidth) : box.width;
    const past = style(root).direction === "rtl" ? width - box.right : box.left + width - root.clientWidth;
    if (past <= 1) continue;
    const above = outwards(element).slice(1, -2);
    const isHeld = above.some((one) => beyond.has(one) || style(one).overflowX !== "visible");
    if (!isHeld && ![element, ...above].some((one) => style(one).position === "fixed")) beyond.set(element, past);
  }
  if (!beyond.size) beyond.set(document.body ?? root, extra);
  return [...beyond].map(([element, past]) => ({ ...place(element), past: Math.round(past) }));
}

let marks;
// Draws a labelled outline around each violation, for the screenshot.
function mark(faults) {
  marks?.remove();
  document.activeElement?.blur?.();
  scrollTo(0, 0);
  marks = document.createElementNS("http://www.w3.org/1999/xhtml", "div");
  const shadow = marks.attachShadow({ mode: "closed" });
  const add = (css, text) => {
    const box = shadow.appendChild(document.createElementNS("http://www.w3.org/1999/xhtml", "div"));
    box.style.cssText = `position: absolute; box-sizing: border-box; white-space: pre; font: bold 12px/16px sans-serif; ${css}`;
    box.textContent = text;
    return box;
  };
  marks.style.cssText = "all: initial; position: absolute; left: 0; top: 0; z-index: 2147483647";
  document.documentElement.append(marks);
  if (marks.showPopover) {
    // A popover is drawn above an open dialog too.
    marks.popover = "manual";
    marks.showPopover();
  }
  const root = document.documentElement;
  if (root.scrollWidth > root.clientWidth) {
    add(
      `left: ${root.clientWidth}px; top: 0; height: ${root.scrollHeight}px; border-left: 2px dashed #d00; color: #d00`,
      " edge of the screen",
    );
  }
  const taken = [];
  for (const { element, label } of faults) {
    const box = numbered[element]?.getBoundingClientRect() ?? new DOMRect(2, 0, 0, 0);
    if (element !== null) {
      const sides = `left: ${box.left}px; top: ${box.top}px; width: ${box.width}px; height: ${box.height}px`;
      add(`${sides}; outline: 2px solid #d00; box-shadow: 0 0 0 3px #fff`, "");
    }
    const tag = add("background: #d00; color: #fff; padding: 0 4px; z-index: 1", label);
    const width = tag.offsetWidth;
    const left = Math.max(0, Math.min(box.width > 600 ? box.right + 2 - width : box.left - 2, innerWidth - width));
    let top = box.top >= 18 ? box.top - 18 : Math.max(0, Math.min(box.bottom + 2, box.top + 40));
    while (taken.some((one) => Math.abs(one.top - top) < 16 && one.left < left + width && left < one.right)) top += 17;
    taken.push({ top, left, right: left + width });
    Object.assign(tag.style, { left: `${left}px`, top: `${top}px` });
  }
}
