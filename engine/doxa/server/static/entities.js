// Finding an entity, by part of its name or by its class.

import { get, list } from "./api.js";
import { entityField } from "./completion.js";
import { h } from "./dom.js";
import { card, choice, command, empty, form, growing, outlet } from "./parts.js";

const PAGE = 60;

export const linkTo = (view, name) => `#${view}?${new URLSearchParams({ name })}`;

/** A view of one entity: a search box, then `draw(name)` or, with no name, a choice of some. */
export function entityView(view, parameters, draw) {
  const name = parameters.get("name");
  const answer = outlet();
  const refresh = () => answer.show(async () => (name && (await draw(name))) || offer(view, name));
  const search = form(
    "Show",
    (given) => (given.name === name ? refresh() : location.assign(linkTo(view, given.name))),
    entityField("Entity", "name", {
      value: name,
      required: true,
      placeholder: "Any part of a name",
    }),
  );
  refresh();
  return [search, answer.element];
}

async function offer(view, search) {
  const names = await chips(view, { search });
  if (!names.children.length && !search) return nothingYet(view);
  if (!names.children.length) {
    const advice = "No name or label that this token may see has these letters.";
    return empty(view, `Nothing to show for “${search}”`, advice);
  }
  if (search) return card(`Nothing to show for “${search}” itself`, "Names that contain it", names);
  const members = outlet(names);
  const classes = outlet();
  classes.show(async () => {
    const options = Object.fromEntries((await get("classes")).map((each) => [each, each]));
    const chooser = choice("Class", "type", { "": "Any", ...options });
    chooser.onchange = ({ target }) => members.show(() => chips(view, { type: target.value }));
    return chooser;
  });
  return card("Choose an entity", classes.element, members.element);
}

function chips(view, query) {
  async function page(offset) {
    const names = await get("entities", { ...query, offset, limit: PAGE + 1 });
    const chip = (name) => h("li", h("a.chip", { href: linkTo(view, name) }, name));
    return { rows: names.slice(0, PAGE).map(chip), next: names.length > PAGE && offset + PAGE };
  }
  return growing(page, "ul.chips.padded");
}

async function nothingYet(view) {
  const { items } = await list("episodes", { limit: 1 });
  const next = items.length ? "sleep" : "remember Noor livesIn Porto";
  const advice = items.length ? "Sleep draws facts from conversations:" : "This stores one:";
  return empty(view, "No facts that this token may see", advice, command(next));
}
