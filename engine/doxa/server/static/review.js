// The facts that are held or disputed, and the rulings that settle them.

import { get, isInDoubt, list, post, recordPath, session } from "./api.js";
import { fill, h } from "./dom.js";
import { quotation, recordLink } from "./explanation.js";
import { badge, button, card, empty, growing, note, outlet, problem } from "./parts.js";
import { capitalised, day, period, sourcesOf } from "./words.js";

const SHOWN_AT_ONCE = 25;
// Longer than the gap in a double click, whose second half must land on nothing that acts.
const SETTLING_MS = 500;
const WARNINGS = {
  approve: "An approval stays on record. To go back, you would have to retract the claim.",
  retract: "This cannot be undone. The claim is withdrawn as never true.",
};

export const review = {
  title: "Review",
  summary: "Claims that lost on authority or tied, and what sleep was not sure of.",
  render() {
    const answer = outlet();
    answer.show(queue);
    return answer.element;
  },
};

async function queue() {
  const rows = await growing(async (cursor) => {
    const { items, next } = await list("pending", { limit: SHOWN_AT_ONCE, cursor });
    return { rows: await Promise.all(items.map(entry)), next };
  });
  if (!rows.children.length) {
    const advice = "A claim lands here when its source is not trusted enough, or when two tie.";
    return empty("review", "Nothing to review", advice);
  }
  return [
    !session.mayManage && note("Approving and retracting need a token with the right to manage."),
    card("Waiting", "None is believed until it is approved", rows),
  ];
}

function raisedBySleep({ claims, negated, relation }) {
  if (!claims.every((claim) => claim.source === "sleep")) return null;
  if (relation === "owl:sameAs") return "These two names may be one entity.";
  return negated && "Something that was said suggests that this has ended.";
}

async function entry(fact) {
  const { proof, episodes } = await get(recordPath(fact.id));
  const actions = h(
    "div.actions",
    button("Retract", () => ask(fact, "retract", actions)),
    button("Approve", () => ask(fact, "approve", actions), "primary"),
  );
  const against = proof.filter((step) => step.fact && step.fact.id !== fact.id);
  return h(
    "li",
    h(
      "div",
      recordLink(fact),
      " ",
      badge(fact.status),
      h("small", raisedBySleep(fact) || `said by ${sourcesOf(fact)}, ${period(fact)}`),
      against.length > 0 && h("small", "Against: ", against.map((e) => e.fact.text).join("; ")),
      episodes.slice(-2).map(quotation),
    ),
    session.mayManage && actions,
  );
}

const settling = () => new Promise((resolve) => setTimeout(resolve, SETTLING_MS));

/** The row stays where it is, and its buttons give way to the outcome. */
function ask(fact, ruling, actions) {
  const body = outlet();
  const confirm = button(`${capitalised(ruling)} it`, rule, "primary");
  const cancel = button("Cancel", () => dialog.close());
  const dialog = h(
    "dialog.panel",
    { "aria-label": "What would change", onclose: () => dialog.remove() },
    h("header", h("h2", `${capitalised(ruling)} “${fact.text}”?`)),
    body.element,
    h("footer.actions", cancel, confirm),
  );

  async function rule() {
    confirm.disabled = cancel.disabled = true;
    const [notice] = await Promise.all([outcome(fact, ruling), settling()]);
    dialog.close();
    notice.tabIndex = -1;
    if (notice.role === "alert") actions.before(notice);
    else {
      actions.parentElement.querySelector(".badge").remove();
      fill(actions, notice);
    }
    notice.focus();
  }

  confirm.disabled = cancel.disabled = true;
  document.body.append(dialog);
  dialog.showModal();
  settling().then(() => (cancel.disabled = false));
  body.show(async () => {
    const asked = post(recordPath(fact.id, "preview"), { ruling });
    const [preview] = await Promise.all([asked, settling()]);
    confirm.disabled = preview.refusal !== null;
    return preview.refusal ? problem(preview.refusal) : [changes(preview), note(WARNINGS[ruling])];
  });
}

function changes(preview) {
  function row({ before, after, since }) {
    const state = (fact) => (fact ? [badge(fact.status), ` ${period(fact)}`] : "not entailed");
    return h(
      "li",
      h(
        "div",
        h("strong", (before ?? after).text),
        h("small", "Now: ", state(before)),
        h("small", "Then: ", state(after)),
        h("small", since ? `The change holds from ${day(since)}` : "The change holds at all times"),
      ),
    );
  }
  if (!preview.changes.length) return note("No belief would change.");
  return h("ul.rows.card.changes", preview.changes.map(row));
}

async function outcome(fact, ruling) {
  const stands = ({ text, status }) =>
    h("p.notice.good", { role: "status" }, `“${text}” is now ${status}.`);
  try {
    return stands(await post(recordPath(fact.id, ruling)));
  } catch (error) {
    if (!isInDoubt(error)) return problem(error.message);
    const found = await get(recordPath(fact.id)).catch(() => null);
    if (found && found.record.status !== fact.status) return stands(found.record);
    return problem("No reply came, and the ruling is not known to have been made. Reload to see.");
  }
}
