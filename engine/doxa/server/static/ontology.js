// The relations in force, each with its logic, its use and its shapes.

import { list } from "./api.js";
import { allRelations } from "./completion.js";
import { h } from "./dom.js";
import { badge, card, details, field, growing, outlet, slices } from "./parts.js";
import { counted } from "./words.js";

export const ontology = {
  title: "Ontology",
  summary: "What each relation means, how much it is used, and what shapes ask of it.",
  render() {
    const [answer, files, asked] = [outlet(), outlet(), allRelations()];
    const filter = field("Relation", "relation", { placeholder: "Any part of a name or a label" });
    const show = () => answer.show(async () => relations(await asked, filter.control.value));
    filter.oninput = show;
    show();
    files.show(inForce);
    return [h("div.bar", filter), answer.element, files.element];
  },
};

async function relations(all, typed) {
  const fits = ({ name, label }) => `${name} ${label}`.toLowerCase().includes(typed.toLowerCase());
  const found = all.filter(fits).sort((one, other) => other.claims - one.claims);
  const size = `${counted(found.length, "relation")}, the most used first`;
  return card("Relations", size, await growing(slices(found, row, 20)));
}

function row(relation) {
  const { name, label, definition, declared, claims, axioms, shapes } = relation;
  const lines = (texts) => texts.length > 0 && texts.map((text) => h("div", text));
  const about = details({
    Means: definition,
    Logic: lines([...axioms, ...(relation.timeless ? ["It holds at all times"] : [])]),
    Shapes: lines(shapes),
    Perhaps: lines(
      [relation.did_you_mean, relation.looks_functional && "one value at a time"].filter(Boolean),
    ),
  });
  const use = h("small", `“${label}” · ${counted(claims, "claim")} · ${relation.sensitivity}`);
  return h("li", h("div", h("strong", name), " ", !declared && badge("undeclared"), use, about));
}

async function inForce() {
  const { items } = await list("ontologies");
  const row = ({ name, kind, triples }) =>
    h("li", h("div", name, h("small", counted(triples, "triple"))), badge(kind));
  return card("In force", null, h("ul.rows", items.map(row)));
}
