// The pieces that the views are made of.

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

/** `submit` gets the fields that were filled in. */
export function form(action, submit, ...fields) {
  function onsubmit(event) {
    event.preventDefault();
    const entries = [...new FormData(event.target)];
    submit(Object.fromEntries(entries.filter(([, value]) => value !== "")));
  }
  return h("form.bar", { onsubmit }, fields, h("button.primary", action));
}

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
