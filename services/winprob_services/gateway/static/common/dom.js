// Building elements, and changing a page in place. A string is only ever text here, never markup.

const SVG_TAGS = new Set(["svg", "path", "line"]);

export const $ = (selector) => document.querySelector(selector);

/** An element from "tag.class.class", optional attributes and children. A false child, even 0, is left out. */
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (value !== false && value != null) setAttribute(element, key, value === true ? "" : value);
  }
  element.classList.add(...classes.filter(Boolean));
  element.append(...present(children));
  return element;
}

/**
 * Make `parent` hold `children`, keeping the elements that it already has, so that focus, typed text
 * and transitions survive an update. Elements are matched by `data-key`, or else in order.
 */
export function render(parent, ...children) {
  const unused = [...parent.childNodes];
  const nodes = present(children).map((child) => {
    const fresh = child instanceof Node ? child : new Text(child);
    const at = unused.findIndex(
      (old) => old.nodeName === fresh.nodeName && old.dataset?.key === fresh.dataset?.key,
    );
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

function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return old;
  if (old instanceof Text) return Object.assign(old, { data: fresh.data });
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes)
    if (old.getAttribute(name) !== value) setAttribute(old, name, value);
  render(old, ...fresh.childNodes);
  return old;
}

function setAttribute(element, name, value) {
  // The Content-Security-Policy refuses a style attribute, but not the same through the object model.
  if (name === "style") element.style.cssText = value;
  else element.setAttribute(name, value);
}

const present = (children) => children.flat(Infinity).filter(Boolean);

/** `draw`, run at most once in `ms` however often it is asked for, and always after the last request. */
export function throttled(draw, ms) {
  let timer = null;
  let last = -Infinity;
  return () => {
    timer ??= setTimeout(
      () => {
        [timer, last] = [null, performance.now()];
        draw();
      },
      last + ms - performance.now(),
    );
  };
}
