// The facts that are held or disputed, and the buttons that settle them.

import { list, post, recordPath, session } from "./api.js";
import { h } from "./dom.js";
import { recordLink } from "./explanation.js";
import { badge, button, card, empty, note, outlet, problem } from "./parts.js";
import { counted, period, sourcesOf } from "./words.js";

const SHOWN_AT_ONCE = 25;

export const review = {
  title: "Review",
  summary: "Claims that lost on authority, or tied. None is believed until it is approved.",
  render() {
    const answer = outlet();

    function settle(fact, verb) {
      answer.show(async () => {
        const outcome = await post(recordPath(fact.id, verb)).then(
          (settled) => h("p.notice.good", `“${settled.text}” is now ${settled.status}.`),
          (error) => problem(error.message),
        );
        return [outcome, await queue(settle)];
      });
    }

    answer.show(() => queue(settle));
    return answer.element;
  },
};

async function queue(settle) {
  const { items, next } = await list("pending", { limit: SHOWN_AT_ONCE });
  if (!items.length) {
    const advice =
      "A claim lands here when its source is not trusted enough, or when two sources tie.";
    return empty("review", "Nothing to review", advice);
  }
  const entries = await Promise.all(items.map((fact) => entry(fact, settle)));
  const size = next ? `The first ${items.length}` : counted(items.length, "fact");
  return [
    !session.mayManage && note("Approving and retracting need a token with the right to manage."),
    card("Waiting", size, h("ul.rows", entries)),
  ];
}

async function entry(fact, settle) {
  const { items: believed } = await list("facts", {
    subject: fact.subject,
    relation: fact.relation,
  });
  const values = believed.filter((each) => !each.entailed).map((each) => each.value);
  const said = `${period(fact)} · said by ${sourcesOf(fact)}, with authority ${fact.authority.toFixed(2)}`;
  const actions = [
    button("Retract", () => settle(fact, "retract")),
    button("Approve", () => settle(fact, "approve"), "primary"),
  ];
  return h(
    "li",
    h(
      "div",
      recordLink(fact),
      " ",
      badge(fact.status),
      h("small", said),
      values.length > 0 && h("small", "Believed now: ", h("b", values.join(", "))),
    ),
    session.mayManage && h("div.actions", actions),
  );
}
