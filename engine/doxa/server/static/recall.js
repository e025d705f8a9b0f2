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
        legend(),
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
    featureBars(item.shares),
  );
}

function featureBars(shares) {
  const present = Object.entries(shares).sort(([, one], [, other]) => other - one);
  const whole = present.reduce((sum, [, value]) => sum + Math.abs(value), 0);
  const bars = present.map(([name, value]) => {
    const width = `${Math.round((100 * Math.abs(value)) / whole)}%`;
    return [
      h("span", spaced(name)),
      h("span.meter", h(value < 0 ? "i.bad" : "i.good", { style: { width } })),
      h("span.number", `${value < 0 ? "−" : ""}${width}`),
    ];
  });
  return h("div.features", bars);
}

const legend = () =>
  h(
    "small.legend.padded",
    "Each bar is a feature times its weight, as a share of all of them:",
    h("span", h("i.good"), " raises the score"),
    h("span", h("i.bad"), " lowers it"),
  );

async function keptBack({ id, reason }) {
  const name = await linkById(id);
  return h("li", h("div", name, h("small", WITHHOLDINGS[reason])), badge(reason));
}
