// The verdict on a statement, with its proof.

import { post } from "./api.js";
import { entityField, relationField } from "./completion.js";
import { h } from "./dom.js";
import { factRow, proofTree } from "./explanation.js";
import { area, badge, card, choice, empty, field, form, outlet, toneOf } from "./parts.js";
import { capitalised, counted } from "./words.js";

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
  similar_name: "A value on record may be the same thing under another name.",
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
  summary: "Test a statement or a paragraph against the beliefs. Nothing is stored.",
  render() {
    const advice =
      "A statement is consistent, a contradiction, or unknown. Each comes with its proof.";
    const answer = outlet(empty("check", "Three verdicts", advice));
    const ask = form(
      "Check",
      (given) => answer.show(async () => ruling(await post("check", given))),
      entityField("Subject", "subject", { required: true, placeholder: "Noor" }),
      relationField("Relation", "relation", { required: true, placeholder: "lives in" }),
      entityField("Value", "value", { required: true, placeholder: "Porto" }),
      choice("Read as", "datatype", TYPES),
      field("As of", "at", { placeholder: "now" }),
    );
    const paste = form(
      "Check the text",
      ({ text }) => answer.show(async () => findings(text, await post("check-text", { text }))),
      area("Or a paragraph, in which “you” is the owner", "text", { rows: 3, class: "prose" }),
    );
    return [ask, paste, answer.element];
  },
};

const verdictOf = (verdict, why) =>
  h(`div.verdict.${toneOf(verdict)}`, h("h2", capitalised(verdict)), h("p", why));

function ruling({ verdict, reason, proof, facts, challengers }) {
  return [
    verdictOf(verdict, REASONS[reason] ?? reason),
    card("Proof", null, h("div.padded", proofTree(proof))),
    reason === "disputed" && card("In dispute", null, factList(facts)),
    challengers.length > 0 &&
      card("Challenged by", "Waiting in the review queue", factList(challengers)),
  ];
}

const factList = (facts) => h("ul.rows", facts.map(factRow));

function findings(text, checked) {
  const found = checked.findings.map(({ quote, check }) =>
    card(`“${quote}”`, badge(check.verdict), h("div.padded", proofTree(check.proof))),
  );
  const count = found.length ? counted(found.length, "finding") : checked.explanation;
  return [
    verdictOf(checked.verdict, count),
    found.length > 0 && h("p.card.padded.prose", marked([...text], checked.findings, found)),
    found,
  ];
}

/** Offsets count code points. Where findings overlap, a contradiction shows. */
function marked(letters, all, cards) {
  const edges = new Set([0, letters.length, ...all.flatMap(({ start, end }) => [start, end])]);
  return [...edges]
    .sort((one, other) => one - other)
    .map((from, index, sorted) => {
      const words = letters.slice(from, sorted[index + 1]).join("");
      const over = all.filter(({ start, end }) => start <= from && from < end);
      const finding = over.find(({ check }) => check.veto) ?? over[0];
      if (!finding) return words;
      const { verdict } = finding.check;
      const onclick = () => cards[all.indexOf(finding)].scrollIntoView({ block: "center" });
      return h(`mark.${toneOf(verdict)}`, { title: verdict, onclick }, words);
    });
}
