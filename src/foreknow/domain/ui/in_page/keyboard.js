// Records the tab stops, and finds the controls that Tab does not reach.

const NATIVE =
  "a[href], button, input:not([type=hidden]), select, textarea, summary, [contenteditable]:not([contenteditable=false])";
const ROLES =
  "button link checkbox switch radio tab menuitem menuitemcheckbox menuitemradio option slider textbox combobox treeitem";
const WIDGETS = ROLES.split(" ")
  .map((role) => `[role=${role}]`)
  .join();
// Arrow keys move inside these, so Tab has to reach only one part of each.
const GROUPS = "tablist menu menubar listbox radiogroup toolbar tree grid"
  .split(" ")
  .map((role) => `[role=${role}]`)
  .join();
const OFF = ":disabled, [inert], [aria-hidden=true], [aria-disabled=true]";
const stops = [];
const isFocusable = (element) => element.tabIndex >= 0 && !element.matches("a:not([href], [tabindex])");

function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element === document.body || element === document.documentElement ? null : element;
}

// Call after each Tab. Returns the number of the focused stop, or -1 outside the page.
function step() {
  const element = focused();
  if (!element) return { stop: -1, mayStay: false };
  if (!stops.includes(element)) stops.push(element);
  // These hold several stops of their own.
  const mayStay = element.matches(
    "iframe, audio, video, input[type^=date], input[type=time], input[type=month], input[type=week]",
  );
  return { stop: stops.indexOf(element), mayStay: mayStay || element.localName.includes("-") };
}

const openDialog = () => [...document.querySelectorAll(":modal, [aria-modal=true]")].find(isShown);

function trap(stop) {
  return openDialog() ? null : place(stops[stop]);
}

// The controls that Tab did not reach. If the walk was cut short, every focusable element counts as reached.
function unreached(isWhole) {
  if (!isWhole) stops.push(...everything().filter((one) => isFocusable(one) && isShown(one) && !stops.includes(one)));
  const listened = window[Symbol.for("foreknow.listeners")] ?? new WeakMap();
  const above = new Set(stops.flatMap(outwards));
  const reached = new Set(stops);
  const found = new Map();
  for (const element of everything(openDialog() ?? document.body ?? document)) {
    if (above.has(element) || !isShown(element)) continue;
    const chain = outwards(element);
    const heard = listened.get(element);
    // A framework listens for every event on its root, which is not a control.
    const takesClicks =
      (heard?.size ?? 0) < 10 && (element.onclick || heard?.has("click")) && !element.querySelector(NATIVE);
    const hasPointer = style(element).cursor === "pointer" && style(chain[1]).cursor !== "pointer";
    const isControl = element.matches(NATIVE) || element.matches(WIDGETS);
    if (!(isControl || takesClicks || hasPointer) || chain.some((one) => found.has(one))) continue;
    if (chain.some((one) => one.matches(OFF))) continue;
    const isLabel = chain.some(
      (one) => one.control && (reached.has(one.control) || one.control.disabled || hasStandIn(one.control)),
    );
    if (!isControl && (isLabel || chain.some((one) => reached.has(one)) || isVeil(element))) continue;
    if (chain.some((one) => one.matches(GROUPS) && above.has(one)) || hasStandIn(element)) continue;
    const why = isControl
      ? isFocusable(element)
        ? "Tab never reaches it"
        : "it has no tab stop"
      : `it ${takesClicks ? "takes clicks" : "looks clickable"}, but has no tab stop`;
    found.set(element, why);
  }
  return [...found].map(([element, why]) => ({ ...place(element), why }));
}

// A click on the backdrop of a dialog is a shortcut, not a control.
function isVeil(element) {
  const box = element.getBoundingClientRect();
  return box.width * box.height > (innerWidth * innerHeight) / 2;
}

// Whether Tab reached another radio button of its group, or another link to the same place.
function hasStandIn(element) {
  if (element.matches("input[type=radio][name]"))
    return stops.some((one) => one.type === "radio" && one.name === element.name);
  return element.matches("a[href]:not([href='#'])") && stops.some((one) => one.href === element.href);
}

// The stops whose focus needs a screenshot to check, grouped by style. The default focus ring needs none.
function doubtful() {
  const groups = new Map();
  for (const element of stops.filter((one) => one.isConnected && !one.matches("iframe, audio, video"))) {
    element.focus({ focusVisible: true, preventScroll: true });
    const own = style(element);
    if (
      focused() !== element ||
      (own.outlineStyle === "auto" && isShown(element) && !own.outlineColor.endsWith(", 0)"))
    )
      continue;
    const look = outwards(element)
      .slice(0, 3)
      .map((one) => [one.localName, one.getAttribute("class"), one.getAttribute("type")]);
    const key = [
      look,
      own.outline,
      own.boxShadow,
      own.backgroundColor,
      own.color,
      own.border,
      own.textDecoration,
    ].join();
    groups.set(key, [...(groups.get(key) ?? []), place(element)]);
  }
  return [...groups.values()];
}

// Focuses an element, and returns the area in which its focus indicator may appear.
function focus(number) {
  const element = numbered[number];
  element.focus({ focusVisible: true });
  element.scrollIntoView({ block: "center", inline: "center" });
  const boxes = [element, ...(element.labels ?? []), element.parentElement ?? element].map((one) =>
    one.getBoundingClientRect(),
  );
  const edge = (pick, side, margin, most) =>
    Math.max(0, Math.min(most, pick(...boxes.map((box) => box[side])) + margin));
  const [x, y] = [edge(Math.min, "left", -12, innerWidth - 1), edge(Math.min, "top", -12, innerHeight - 1)];
  const [right, bottom] = [edge(Math.max, "right", 12, innerWidth), edge(Math.max, "bottom", 12, innerHeight)];
  return { x, y, width: Math.max(1, right - x), height: Math.max(1, bottom - y) };
}

const blur = (number) => numbered[number].blur();
