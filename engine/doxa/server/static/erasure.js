// Erasure in two steps: a preview of what would go, then the signed receipt.

import { isInDoubt, list, post, session } from "./api.js";
import { entityField } from "./completion.js";
import { h } from "./dom.js";
import { linkById } from "./explanation.js";
import { button, card, choice, command, empty, form } from "./parts.js";
import { growing, note, outlet, problem, slices } from "./parts.js";
import { receipt, receipts } from "./receipts.js";
import { capitalised, counted } from "./words.js";

const TARGETS = { entity: "An entity", text: "A phrase", source: "A source", id: "A record's id" };
const FATES = { erased: "Will be erased", redacted: "Will lose some words", also_in: "Will stay" };
const LOOKS_FOR_A_RECEIPT = 5;

export const erasure = {
  title: "Erasure",
  summary: "Remove something for good, with all that derives from it, and get a signed receipt.",
  render() {
    if (!session.mayManage) {
      const advice = "Erasure needs the right to manage.";
      return empty(
        "lock",
        "This token cannot erase",
        advice,
        command("token create --right manage"),
      );
    }
    const [result, answer, past] = [outlet(), outlet(invitation()), outlet()];
    const kind = choice("Erase", "kind", TARGETS);
    const isEntity = () => kind.control.value === "entity";
    const show = (target) => answer.show(() => preview(target, show, erase));
    const ask = form(
      "Preview",
      (given) => show({ [given.kind]: given.target, keep: [] }),
      kind,
      entityField("Which", "target", { required: true }, isEntity),
    );

    function erase(target) {
      session.kept.set("erasure", erased(target));
      follow();
    }

    /** The last erasure outlasts typing, and leaving the view. */
    async function follow() {
      const last = session.kept.get("erasure");
      if (last) {
        ask.inert = true;
        answer.element.replaceChildren();
        result.element.replaceChildren(note("Erasing…"));
        await result.show(() => last);
        ask.inert = false;
      }
      past.show(receipts);
    }

    // A preview must never stand beside a different target.
    for (const event of ["input", "change"]) ask.addEventListener(event, onedit);
    let previewed = null;
    ask.addEventListener("submit", () => (previewed = `${[...new FormData(ask)]}`));
    function onedit() {
      if (`${[...new FormData(ask)]}` !== previewed) answer.show(() => null);
    }

    follow();
    return [ask, answer.element, result.element, past.element];
  },
};

function invitation() {
  return empty("erasure", "Preview first", "An erasure takes no more than its preview has shown.");
}

async function preview(target, show, erase) {
  const shown = await post("forget", { ...target, dry_run: true });
  const spare = (id, keep) =>
    show({ ...target, keep: keep ? [...target.keep, id] : target.keep.filter((e) => e !== id) });

  async function row(id, fate) {
    const kept = target.keep.includes(id);
    const toggle = button(kept ? "Do not spare" : "Spare", () => spare(id, !kept));
    return h(
      "li",
      h("div", await linkById(id), h("small", id)),
      (kept || fate !== "also_in") && toggle,
    );
  }

  const groups = Object.keys(FATES).flatMap((fate) =>
    [...Map.groupBy(shown[fate], (id) => shown.why[id])].map(async ([why, ids]) => {
      const rows = await growing(slices(ids, (id) => row(id, fate), 100));
      return card(FATES[fate], `${capitalised(why)} · ${counted(ids.length, "record")}`, rows);
    }),
  );
  const count = shown.erased.length + shown.redacted.length;
  return [
    count === 0 &&
      empty("erasure", "Nothing would go", "No record that this token may see is left."),
    await Promise.all(groups),
    count > 0 && confirmation(count, () => erase({ ...target, only: shown })),
  ];
}

function confirmation(count, erase) {
  function once() {
    confirm.disabled = agree.disabled = true;
    erase();
  }
  const confirm = button("Erase for good", once, "danger");
  const agree = h("input", {
    type: "checkbox",
    onchange: () => (confirm.disabled = !agree.checked),
  });
  confirm.disabled = true;
  const words = `I understand that this cannot be undone, for ${counted(count, "record")}.`;
  const hidden = session.token.clearance !== "secret" && " What is above my clearance stays.";
  return h("div.confirm.notice.bad", h("label", agree, words, hidden), confirm);
}

/** It is never sent twice. If the reply is lost, the receipts say what happened. */
async function erased(target) {
  const asked = new Set([...target.only.erased, ...target.only.redacted]);
  const isOurs = (each) => [...each.erased, ...each.redacted].some((id) => asked.has(id));
  const latest = async () => (await list("receipts", { limit: 20 })).items;
  const earlier = new Set((await latest()).map((each) => each.id));
  try {
    return receipt(await post("forget", target));
  } catch (error) {
    if (!isInDoubt(error)) return problem(`Nothing was erased. ${error.message}`);
  }
  for (let look = 0; look < LOOKS_FOR_A_RECEIPT; look++) {
    await new Promise((resolve) => setTimeout(resolve, 500 * 2 ** look));
    const ours = (await latest().catch(() => [])).find((e) => !earlier.has(e.id) && isOurs(e));
    if (ours) return [note("The reply was lost, but the erasure was carried out."), receipt(ours)];
  }
  return problem("No reply came, and no receipt so far. Preview it again to see what is left.");
}
