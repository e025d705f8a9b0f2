// A recall explained: each item's features, and what was withheld.

import { post } from "./api.js";
import { h } from "./dom.js";
import { linkById, recordLink } from "./explanation.js";
import { badge, card, empty, field, form, outlet } from "./parts.js";
import { counted, spaced } from "./words.js";

const WITHHOLDINGS = {
  superseded: "A newer fact replaced it.",
  ended: "It is no longer true.",
  retracted: "It was withdrawn as never true.",
  held: "It is waiting for review.",
  out_of_scope: "It belongs to another project.",
  untrusted: "Its source is under the trust floor.",
  frozen: "Its scope is closed, or it is in quarantine.",
  stale: "What it was drawn from has changed.",
  duplicate: "A better-ranked record says the same, word for word.",
  gate_error: "The gate could not judge it.",
};

export const recall = {
  title: "Recall",
  summary: "What an agent would be given for a question, and why. Looking leaves no trace.",
  render() {
    const advice = "See which records answer it, how each was scored, and what the gate kept back.";
    const answer = outlet(empty("recall", "Ask a question", advice));
    const question = field("Question", "query", {
      required: true,
      placeholder: "Where does Noor live?",
    });
    question.classList.add("wide");
    const ask = form(
      "Recall",
      (given) =>
        answer.show(async () => explained(await post("recall", { ...given, dry_run: true }))),
      question,
      field("As of", "at", { placeholder: "now" }),
    );
    return [ask, answer.element];
  },
};

async function explained({ items, withheld, text, action }) {
  const kept = await Promise.all(withheld.map(keptBack));
  const given = items.length
    ? card(
        "Given",
        [counted(items.length, "item"), " ", badge(action)],
        h("ol.rows", items.map(scored)),
      )
    : empty("recall", "Nothing to give", "No record that may be used bears on this question.");
  return [
    given,
    withheld.length > 0 &&
      card("Withheld", "The agent is given only an id and a reason", h("ul.rows", kept)),
    items.length > 0 && card("Text for the prompt", null, h("pre.padded", text)),
  ];
}

function scored(item) {
  return h(
    "li.scored",
    h(
      "div",
      recordLink(item),
      h(
        "small",
        badge(item.action),
        ` ${item.type} · ${item.temperature} · score ${item.score.toFixed(2)}`,
      ),
      item.caution && h("small.warning", item.caution),
    ),
    featureBars(item.features),
  );
}

function featureBars(features) {
  const present = Object.entries(features).filter(([, value]) => value !== 0);
  present.sort(([, one], [, other]) => other - one);
  const full = Math.max(1, ...present.map(([, value]) => Math.abs(value)));
  const bars = present.map(([name, value]) => [
    h("span", spaced(name)),
    h("span.meter", h("i", { style: { width: `${(100 * Math.abs(value)) / full}%` } })),
    h("span.number", value.toFixed(2)),
  ]);
  return h("div.features", bars);
}

async function keptBack({ id, reason }) {
  const name = await linkById(id);
  return h("li", h("div", name, h("small", WITHHOLDINGS[reason])), badge(reason));
}
