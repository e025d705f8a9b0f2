// Choosing the entity that the timeline and the graph are about.

import { list } from "./api.js";
import { h } from "./dom.js";
import { empty, field, form, outlet } from "./parts.js";

const MOST_OFFERED = 12;

export const linkTo = (view, name) => `#${view}?${new URLSearchParams({ name })}`;

/** A view of one entity: a search box, then `draw(name)` or, with no name, a choice of some. */
export function entityView(view, parameters, draw) {
  const name = parameters.get("name");
  const answer = outlet();
  answer.show(async () => (name && (await draw(name))) || offer(view, name));
  const search = form(
    "Show",
    (given) => location.assign(linkTo(view, given.name)),
    field("Entity", "name", {
      value: name,
      required: true,
      placeholder: "A person, place or project",
    }),
  );
  return [search, answer.element];
}

async function offer(view, missing) {
  const names = await mostMentioned();
  const chips = h(
    "div.chips",
    names.map((name) => h("a.chip", { href: linkTo(view, name) }, name)),
  );
  if (missing) {
    const advice = "Names match whatever their case, but never by likeness.";
    return empty(view, `Nothing to show for “${missing}”`, advice, chips);
  }
  if (names.length)
    return empty(view, "Choose an entity", "Type a name, or start with one of these.", chips);
  const command = h("pre", "doxa remember Noor livesIn Porto --since 2021-03");
  return empty(
    view,
    "No facts yet",
    "Store one with POST /v1/facts, or from a shell, with this --tenant:",
    command,
  );
}

async function mostMentioned() {
  const { items } = await list("facts");
  const bySubject = Map.groupBy(
    items.filter((fact) => !fact.entailed),
    (fact) => fact.subject,
  );
  const ranked = [...bySubject].sort(([, one], [, other]) => other.length - one.length);
  return ranked.slice(0, MOST_OFFERED).map(([name]) => name);
}
