// The verdict on a statement, with its proof.

import { post } from "./api.js";
import { h } from "./dom.js";
import { proofTree, recordLink } from "./explanation.js";
import { badge, card, choice, empty, field, form, outlet, toneOf } from "./parts.js";
import { capitalised, period, sourcesOf } from "./words.js";

const REASONS = {
  stated: "A source has said so, and it is believed.",
  entailed: "It follows from what is believed.",
  rival: "A value that excludes it is believed.",
  negation: "The opposite is believed.",
  clash: "It would break an axiom of the ontology.",
  shape: "It would break a shape, so it could not be stored.",
  undeclared_relation: "The relation is not declared, so nothing can rule it out.",
  unknown_subject: "The subject is not on record.",
  nothing_on_record: "Nothing on record decides it.",
  many_valued: "The relation can have many values, so others do not rule it out.",
  disputed: "Sources of equal authority disagree.",
};

const TYPES = {
  "": "Name or text",
  "xsd:decimal": "Number",
  "xsd:date": "Date",
  "xsd:boolean": "True or false",
  "xsd:string": "Exact text",
};

export const check = {
  title: "Check",
  summary: "Test a statement against the beliefs. Nothing is stored.",
  render() {
    const advice =
      "A statement is consistent, a contradiction, or unknown. Each comes with its proof.";
    const answer = outlet(empty("check", "Three verdicts", advice));
    const ask = form(
      "Check",
      (given) => answer.show(async () => ruling(await post("check", given))),
      field("Subject", "subject", { required: true, placeholder: "Noor" }),
      field("Relation", "relation", { required: true, placeholder: "lives in" }),
      field("Value", "value", { required: true, placeholder: "Porto" }),
      choice("Read as", "datatype", TYPES),
      field("As of", "at", { placeholder: "now" }),
    );
    return [ask, answer.element];
  },
};

function ruling({ verdict, reason, proof, facts, challengers }) {
  return [
    h(
      `div.verdict.${toneOf(verdict)}`,
      h("h2", capitalised(verdict)),
      h("p", REASONS[reason] ?? reason),
    ),
    card("Proof", null, h("div.padded", proofTree(proof))),
    reason === "disputed" && card("In dispute", null, factList(facts)),
    challengers.length > 0 &&
      card("Challenged by", "Waiting in the review queue", factList(challengers)),
  ];
}

function factList(facts) {
  const entry = (fact) =>
    h("div", recordLink(fact), h("small", `${period(fact)} · ${sourcesOf(fact)}`));
  return h(
    "ul.rows",
    facts.map((fact) => h("li", entry(fact), badge(fact.status))),
  );
}
