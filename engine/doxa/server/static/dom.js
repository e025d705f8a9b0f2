// Building elements. A string only ever becomes a text node, so stored text is never markup.

const SVG = "http://www.w3.org/2000/svg";

const isShown = (child) => child !== null && child !== undefined && child !== false;
const shown = (children) => children.flat(Infinity).filter(isShown);
const isOptions = (given) => given?.constructor === Object;

/** `h("a.button", { href, onclick }, "text", [more])`. The options may be left out. */
export function h(selector, ...content) {
  return build((tag) => document.createElement(tag), selector, content);
}

export function svg(selector, ...content) {
  return build((tag) => document.createElementNS(SVG, tag), selector, content);
}

export function fill(parent, ...children) {
  parent.replaceChildren(...shown(children));
}

function build(create, selector, content) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  const options = isOptions(content[0]) ? content.shift() : {};
  for (const [name, value] of Object.entries(options)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (isShown(value)) element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, content);
  return element;
}
