// Building elements, and changing a page in place. A string is only ever text here, never markup.

const EAGER_RUNS = 6;
const SVG_TAGS = new Set(["svg", "path", "line", "text"]);

/**
 * An element that is sure to be in `parent`.
 * @template {string} Selector
 * @param {Selector} selector @param {ParentNode} parent
 */
export const $ = (selector, parent = document) =>
  /** @type {Found<Selector>} */ (parent.querySelector(selector));

/** @param {Event} event */
export const targetOf = (event) => /** @type {HTMLElement} */ (event.target);

/**
 * An element from "tag.class.class", optional attributes and children. A false child, even 0, is left out.
 * @param {string} name @param {Attributes | Child} [first] @param {Child[]} rest
 */
export function h(name, first, ...rest) {
  const [tag, ...classes] = name.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  const [attributes, children] = isAttributes(first) ? [first, rest] : [{}, [first, rest]];
  for (const [key, value] of Object.entries(attributes)) {
    if (value !== false && value != null) setAttribute(element, key, value === true ? "" : String(value));
  }
  element.classList.add(...classes.filter(Boolean));
  element.append(...nodesOf(children));
  return element;
}

/** @param {Attributes | Child} value @returns {value is Attributes} */
const isAttributes = (value) => value?.constructor === Object;

/**
 * Make `parent` hold `children`, keeping the elements that it already has, so that focus, typed text
 * and transitions survive an update. Elements are matched by `data-key`, or else in order.
 * @param {Element} parent @param {Child[]} children
 */
export function render(parent, ...children) {
  const unused = [...parent.childNodes];
  const nodes = nodesOf(children).map((fresh) => {
    const at = unused.findIndex((old) => old.nodeName === fresh.nodeName && keyOf(old) === keyOf(fresh));
    return at < 0 ? fresh : patch(unused.splice(at, 1)[0], fresh);
  });
  for (const node of unused) node.remove();
  nodes.forEach((node, index) => {
    // Moving an element takes its focus away, so the others move around that one.
    const focused = parent.contains(node) && node.contains(document.activeElement);
    while (parent.childNodes[index] !== node) {
      if (focused) parent.append(parent.childNodes[index]);
      else parent.insertBefore(node, parent.childNodes[index] ?? null);
    }
  });
}

/** @param {Node} node */
const keyOf = (node) => node instanceof Element && node.getAttribute("data-key");

/** @param {Node} old @param {Node} fresh */
function patch(old, fresh) {
  if (old === fresh || old.isEqualNode(fresh)) return old;
  if (!(old instanceof Element && fresh instanceof Element))
    return Object.assign(old, { nodeValue: fresh.nodeValue });
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes)
    if (old.getAttribute(name) !== value) setAttribute(old, name, value);
  render(old, ...fresh.childNodes);
  return old;
}

/** @param {Element & Partial<ElementCSSInlineStyle>} element @param {string} name @param {string} value */
function setAttribute(element, name, value) {
  // The Content-Security-Policy refuses a style attribute, but not the same through the object model.
  if (name === "style" && element.style) element.style.cssText = value;
  else element.setAttribute(name, value);
}

/** @param {unknown[]} children */
const nodesOf = (children) =>
  children
    .flat(Infinity)
    .filter(Boolean)
    .map((child) => (child instanceof Node ? child : new Text(String(child))));

/**
 * Run `draw`. If that takes away the element that has the focus, its `successor` gets it.
 * @param {() => void} draw @param {(lost: Element) => HTMLElement | null} successor
 */
export function keepingFocus(draw, successor) {
  const focused = document.activeElement;
  draw();
  if (focused && !focused.isConnected) successor(focused)?.focus({ preventScroll: true });
}

/**
 * `draw`, run at most once in `ms` however often it is asked for, and always after the last request.
 * Its first few runs do not wait, since a page that is loading gets its data in several answers.
 * @param {() => void} draw @param {number} ms
 */
export function throttled(draw, ms) {
  let timer = 0;
  let last = -Infinity;
  let runs = 0;
  return () => {
    timer ||= setTimeout(
      () => {
        [timer, last] = [0, ++runs < EAGER_RUNS ? -Infinity : performance.now()];
        draw();
      },
      last + ms - performance.now(),
    );
  };
}
