// Fields that offer entities and relations as they are typed.

import { get, listUpTo, session } from "./api.js";
import { fill, h } from "./dom.js";
import { field } from "./parts.js";

const MOST_OFFERED = 8;
const PAUSE_MS = 150;
let fields = 0;

export const entityField = (label, name, options, isWanted = () => true) =>
  completing(field(label, name, options), (search) =>
    isWanted() ? get("entities", { search, limit: MOST_OFFERED }) : [],
  );

export function relationField(label, name, options) {
  let relations;
  return completing(field(label, name, options), async (typed) => {
    relations ??= (await allRelations()).toSorted((one, other) => other.claims - one.claims);
    const fits = (each) => `${each.label} ${each.name}`.toLowerCase().includes(typed.toLowerCase());
    return relations.filter(fits).map((each) => each.name);
  });
}

export const allRelations = async () => (await listUpTo(Infinity, "relations")).items;

function completing(label, offer) {
  const input = label.querySelector("input");
  const list = h("ul.offers", { id: `offers-${++fields}`, role: "listbox" });
  let [timer, active] = [0, -1];

  function show(texts) {
    const option = (text, index) =>
      h("li", { id: `${list.id}-${index}`, role: "option", onclick: () => choose(text) }, text);
    fill(list, texts.slice(0, MOST_OFFERED).map(option));
    input.ariaExpanded = texts.length > 0;
    point(-1);
  }

  function point(index) {
    active = index;
    [...list.children].forEach((each, at) => (each.ariaSelected = at === index));
    input.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
  }

  function close() {
    clearTimeout(timer);
    timer = 0;
    show([]);
  }

  function choose(text) {
    input.value = text;
    input.dispatchEvent(new Event("change", { bubbles: true }));
    close();
  }

  function oninput() {
    close();
    const typed = input.value.trim();
    if (!typed) return;
    const own = (timer = setTimeout(async () => {
      // If the server is down, submitting says so.
      const texts = await Promise.resolve(offer(typed)).catch(() => []);
      if (own === timer && session.token) show(texts);
    }, PAUSE_MS));
  }

  function onkeydown(event) {
    const [step, count] = [{ ArrowDown: 1, ArrowUp: -1 }[event.key], list.children.length];
    if (step && count) {
      event.preventDefault();
      point((Math.max(active, -(step > 0)) + step + count) % count);
    } else if (event.key === "Enter" && active >= 0) choose(list.children[active].textContent);
    else if (event.key === "Enter" || event.key === "Escape") close();
  }

  Object.assign(input, { role: "combobox", oninput, onkeydown, onblur: close });
  input.setAttribute("aria-controls", list.id);
  list.onmousedown = (event) => event.preventDefault(); // or the field would lose focus first
  label.append(list);
  return label;
}
