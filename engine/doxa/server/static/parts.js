// The pieces that the views are made of.

import { session } from "./api.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { spaced } from "./words.js";

const TONES = {
  good: ["current", "consistent", "answer", "verified", "read"],
  caution: ["held", "disputed", "unknown", "warn", "verify_first", "unverified", "manage"],
  bad: ["contradiction", "block", "retracted"],
  info: ["scheduled", "context", "write"],
};

export const toneOf = (state) =>
  Object.keys(TONES).find((tone) => TONES[tone].includes(state)) ?? "quiet";

export const badge = (state) => h(`span.badge.${toneOf(state)}`, spaced(state));

export const brand = () =>
  h("a.brand", { href: "./" }, h("img", { src: "static/icon.svg", alt: "" }), "doxa");

export const problem = (message) => h("p.notice.bad", { role: "alert" }, message);

export const note = (message) => h("p.notice.quiet", message);

export function card(title, aside, ...content) {
  return h("section.card", h("header", h("h2", title), aside && h("div.aside", aside)), content);
}

export function empty(iconName, title, advice, ...more) {
  return h("div.card.empty", icon(iconName), h("h2", title), h("p", advice), more);
}

export function button(label, onclick, style = "plain") {
  return h(`button.${style}`, { type: "button", onclick }, label);
}

export function field(label, name, options = {}) {
  const input = h("input", { name, autocomplete: "off", spellcheck: "false", ...options });
  return h("label.field", h("span", label), input);
}

export function choice(label, name, options) {
  const entries = Object.entries(options).map(([value, text]) => h("option", { value }, text));
  return h("label.field.narrow", h("span", label), h("select", { name }, entries));
}

/** `submit` gets the fields that were filled in. What is typed is there on coming back. */
export function form(action, submit, ...fields) {
  function onsubmit(event) {
    event.preventDefault();
    const isSaid = ([name, value]) =>
      value !== "" && !(name === "at" && /^\s*now\s*$/i.test(value));
    submit(Object.fromEntries([...new FormData(event.target)].filter(isSaid)));
  }
  const element = h("form.bar", { onsubmit }, fields, h("button.primary", action));
  const typed = [...element.elements].filter((each) => each.name && each.type !== "password");
  for (const each of typed) {
    const key = `${location.hash} ${action} ${each.name}`;
    each.value = session.kept.get(key) ?? each.value;
    for (const event of ["input", "change"])
      each.addEventListener(event, () => each.name !== "name" && session.kept.set(key, each.value));
  }
  return element;
}

export function area(label, name, options) {
  const editor = h("textarea", { name, required: true, spellcheck: "false", ...options });
  return h("label.field.whole", h("span", label), editor);
}

/** A shell command for this tenant. The server does not say where its store is. */
export function command(words) {
  const tenant = `'${session.token.tenant.replaceAll("'", "'\\''")}'`;
  return [
    h("pre", `doxa ${words} --store STORE --tenant=${tenant}`),
    h("small", "STORE is the one that doxa serve was started with."),
  ];
}

/** A list that grows. `page(cursor)` gives `{ rows, next }`. */
export async function growing(page, selector = "ul.rows") {
  const list = h(selector);
  async function extend(cursor) {
    const { rows, next } = await page(cursor);
    list.append(...rows);
    if (!next) return;
    const place = outlet(button("Show more", more));
    const last = h("li.more", place.element);
    function more({ target }) {
      target.disabled = true;
      place.show(() => extend(next).then(() => last.remove()));
    }
    list.append(last);
  }
  await extend(null);
  return list;
}

/** For `growing`, of items that are all at hand. */
export const slices =
  (items, row, size = 50) =>
  async (from) => ({
    rows: await Promise.all(items.slice(from ?? 0, from + size).map(row)),
    next: from + size < items.length && from + size,
  });

/** A place for answers. `show` puts one there, or its error, unless a later one was asked for. */
export function outlet(...initial) {
  const element = h("div.outlet", { "aria-live": "polite" }, initial);
  let latest = 0;
  async function show(produce) {
    const turn = ++latest;
    element.setAttribute("aria-busy", "true");
    const content = await Promise.resolve()
      .then(produce)
      .catch((error) => problem(error.message));
    if (turn !== latest) return;
    element.removeAttribute("aria-busy");
    fill(element, content);
  }
  return { element, show };
}

export function table(header, rows) {
  const head = h(
    "thead",
    h(
      "tr",
      header.map((name) => h("th", { scope: "col" }, name)),
    ),
  );
  const body = h(
    "tbody",
    rows.map((row) =>
      h(
        "tr",
        row.map((cell) => h("td", cell)),
      ),
    ),
  );
  return h("div.scroll", h("table", head, body));
}

/** Terms and what they stand for, from an object. Those with no value are left out. */
export function details(pairs) {
  const given = Object.entries(pairs).filter(([, value]) => value);
  return h(
    "dl",
    given.map(([term, value]) => [h("dt", term), h("dd", value)]),
  );
}
