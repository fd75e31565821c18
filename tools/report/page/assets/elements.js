// The pieces that all views are built from. Users' text only ever becomes text nodes, so it can never be markup.

/** @typedef {Node | string | null} Leaf */
/** @typedef {Leaf | (Leaf | (Leaf | Leaf[])[])[]} Child */
/** @template Item @typedef {[title: string, cell: (item: Item) => Child]} Column */

const ROWS_AT_ONCE = 200;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(parent: Element, selector: string) => HTMLElement[]} */
const inside = (parent, selector) => [.../** @type {NodeListOf<HTMLElement>} */ (parent.querySelectorAll(selector))];

/**
 * element("td.wide", {title: "x"}, "text", child). Null children are left out. An element with a `key` gets the focus
 * back if it replaces one with the same key.
 * @param {string} selector
 * @param {Record<string, unknown> & {key?: string}} properties
 * @param {Child[]} children
 */
function element(selector, { key, ...properties } = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  Object.assign(node, properties);
  if (key !== undefined) node.dataset.key = key;
  if (classes.length > 0) node.classList.add(...classes);
  for (const child of children.flat(3)) if (child !== null) node.append(child);
  return node;
}

/** @type {<Styled extends HTMLElement>(node: Styled, style: Partial<CSSStyleDeclaration>) => Styled} */
function styled(node, style) {
  Object.assign(node.style, style);
  return node;
}

/** @type {(parent: HTMLElement, ...children: Child[]) => void} */
function replaceInside(parent, ...children) {
  const focused = document.activeElement;
  const key = focused instanceof HTMLElement && parent.contains(focused) ? focused.dataset.key : undefined;
  parent.replaceChildren(...element("div", {}, ...children).childNodes);
  parent.hidden = false;
  if (key !== undefined) inside(parent, "[data-key]").find((node) => node.dataset.key === key)?.focus({ preventScroll: true });
}

/** @type {(id: string, ...children: Child[]) => void} */
const fill = (id, ...children) => replaceInside(byId(id), ...children);

/** @param {string} text */
const hint = (text) => element("p.hint", {}, text);
/** A line that says what is under the pointer or has the focus. @param {string} text */
const readout = (text) => element("p.hint.readout", { ariaLive: "polite" }, text);
/** @type {(value: string | number, text: string) => HTMLElement} */
const option = (value, text) => element("option", { value }, text);
/** @type {(text: string, onclick: () => void, key?: string) => HTMLElement} */
const link = (text, onclick, key) => element("button.link", { type: "button", onclick, key }, text);

/** @type {(label: string, options: HTMLElement[], value: string | number, choose: (value: string) => void) => HTMLElement} */
function dropDown(label, options, value, choose) {
  const select = /** @type {HTMLSelectElement} */ (element("select", { ariaLabel: label, key: label }, options));
  select.value = `${value}`;
  select.oninput = () => choose(select.value);
  return select;
}

/** A bar of coloured pieces, of which `whole` would fill it. @type {(pieces: Piece[], whole: number) => HTMLElement} */
function stack(pieces, whole) {
  return element("span.stack", {}, pieces.filter(([, length]) => length > 0).map(
    ([colour, length]) => styled(element(`span.${colour}`), { width: `${(100 * length) / whole}%` })));
}

/** @type {(colour: string, ...text: Leaf[]) => HTMLElement} */
const legendEntry = (colour, ...text) => element("span", {}, element(`span.swatch.${colour}`), ...text);
/** @type {(value: string, label: string, title?: string) => HTMLElement} */
const figure = (value, label, title = "") => element("div", { title }, element("b", {}, value), element("span.hint", {}, label));

/**
 * The first column holds names.
 * @template {object} Item
 * @param {Column<Item>[]} columns
 * @param {Item[]} items
 */
function smallTable(columns, items, most = ROWS_AT_ONCE) {
  const drawn = items.slice(0, most);
  const rows = drawn.map((item) => element("tr", "place" in item ? { title: item.place } : {},
    columns.map(([, cell]) => element("td", {}, cell(item)))));
  return [
    element("div.scroll", { tabIndex: 0, role: "group", ariaLabel: columns[0][0] }, element("table.rows", {},
      element("thead", {}, element("tr", {}, columns.map(([title]) => element("th", { scope: "col" }, title)))),
      element("tbody", {}, rows))),
    drawn.length < items.length ? hint(`The first ${drawn.length} of ${items.length} rows.`) : null,
  ];
}

/** @type {(title: string) => Column<{name: string}>} */
const nameColumn = (title) => [title, (item) => item.name];

/** @type {<Item>(title: string, time: (item: Item) => number | null | undefined) => Column<Item>} */
const secondsColumn = (title, time) => [`${title} [s]`, (item) => {
  const value = time(item);
  return value === undefined ? "" : seconds(value);
}];

/** @type {Column<Calls>[]} */
const callColumns = [["Calls", (item) => grouped(item.calls)], secondsColumn("Time", (item) => item.time),
  ["Per call", (item) => duration(Number(item.calls) > 0 ? item.time / Number(item.calls) : null)]];

/** @type {(name: string, facts: string, warnings: string[], notes: string[]) => void} */
function drawFrame(name, facts, warnings, notes) {
  document.title = `${name} - likwid-auto`;
  fill("name", name);
  fill("facts", facts);
  if (warnings.length > 0) fill("warnings", warnings.map((text) => element("p.warning", {}, text)));
  if (notes.length > 0) fill("notes", element("h2", {}, "Notes"), element("ul", {}, notes.map((note) => element("li", {}, note))));
}
