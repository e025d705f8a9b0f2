// A console for the SPARQL endpoint.

import { request } from "./api.js";
import { h } from "./dom.js";
import { area, button, card, empty, field, form, note, outlet, table } from "./parts.js";
import { counted } from "./words.js";

const MOST_ROWS = 500;
const SOLUTIONS = "application/sparql-results+json";

const EXAMPLES = {
  Beliefs: `SELECT ?subject ?relation (COALESCE(?name, ?object) AS ?value) {
  ?entity rdfs:label ?subject ; ?relation ?object .
  FILTER (?relation NOT IN (rdfs:label, rdf:type))
  OPTIONAL { ?object rdfs:label ?name }
}
ORDER BY ?subject LIMIT 100`,
  "Claims by source": `SELECT ?source (COUNT(*) AS ?claims) FROM graph:claims {
  ?claim a doxa:Claim ; doxa:source ?source
}
GROUP BY ?source ORDER BY DESC(?claims)`,
  "Latest episodes": `SELECT ?when ?text FROM graph:episodes {
  ?episode prov:value ?text ; prov:atTime ?when
}
ORDER BY DESC(?when) LIMIT 20`,
  "As Turtle": "CONSTRUCT WHERE { ?s ?p ?o } LIMIT 50",
};

export const sparql = {
  title: "SPARQL",
  summary: "Query the beliefs, or the claims and episodes behind them. Queries only read.",
  render() {
    const answer = outlet(
      empty("sparql", "Run a query", "Ctrl+Enter runs it. Common prefixes are already bound."),
    );
    const query = area("Query", "query", { rows: 8, onkeydown });
    const editor = query.control;
    editor.value = EXAMPLES.Beliefs;
    const editing = form(
      "Run",
      (given) => answer.show(() => run(given)),
      query,
      h(
        "div.chips",
        Object.entries(EXAMPLES).map(([name, text]) => button(name, () => load(text), "chip")),
      ),
      field("As of", "at", { placeholder: "now" }),
    );

    function onkeydown(event) {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) editing.requestSubmit();
    }

    function load(text) {
      editor.value = text;
      editor.dispatchEvent(new Event("change"));
      editing.requestSubmit();
    }

    return [editing, answer.element];
  },
};

async function run(given) {
  const headers = { Accept: `${SOLUTIONS}, text/turtle` };
  const response = await request("sparql", {
    method: "POST",
    headers,
    body: new URLSearchParams(given),
  });
  if (response.headers.get("Content-Type") !== SOLUTIONS) {
    const turtle = await response.text();
    return turtle ? card("Graph", "Turtle", h("pre.padded", turtle)) : nothingMatched();
  }
  const { head, results, boolean } = await response.json();
  return results
    ? solutions(head.vars, results.bindings)
    : card("Answer", null, h("pre.padded", String(boolean)));
}

function solutions(variables, bindings) {
  if (!bindings.length) return nothingMatched();
  const rows = bindings.slice(0, MOST_ROWS).map((row) => variables.map((name) => term(row[name])));
  return [
    card("Results", counted(bindings.length, "row"), table(variables, rows)),
    bindings.length > MOST_ROWS && note(`The first ${MOST_ROWS} are shown.`),
  ];
}

function term(binding) {
  if (!binding) return null;
  const { type, value } = binding;
  if (type === "literal") return value;
  const short =
    type === "bnode"
      ? `_:${value}`
      : value.replace("urn:doxa:rel#", "rel:").replace("urn:doxa:core#", "doxa:");
  return h("code", { title: value }, short);
}

function nothingMatched() {
  return empty(
    "sparql",
    "Nothing matched",
    "An entity's IRI is opaque, so find it by its rdfs:label.",
  );
}
