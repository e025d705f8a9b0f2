// Erasure in two steps: a preview of what would go, then the signed receipt.

import { post, session } from "./api.js";
import { h } from "./dom.js";
import { linkById } from "./explanation.js";
import { badge, button, card, choice, details, empty, field, form, outlet } from "./parts.js";
import { counted } from "./words.js";

const MOST_QUOTED = 20;
const TARGETS = { entity: "An entity", text: "A phrase", source: "A source", id: "A record's id" };

export const erasure = {
  title: "Erasure",
  summary: "Remove something for good, with all that derives from it, and get a signed receipt.",
  render() {
    if (!session.mayManage) {
      const command = h("pre", "doxa token create --right manage");
      return empty(
        "lock",
        "This token cannot erase",
        "Erasure needs the right to manage.",
        command,
      );
    }
    const answer = outlet(invitation());
    const erase = (target) => answer.show(async () => receipt(await post("forget", target)));
    const ask = form(
      "Preview",
      ({ kind, target }) => answer.show(() => preview({ [kind]: target }, erase)),
      choice("Erase", "kind", TARGETS),
      field("Which", "target", { required: true }),
    );
    // A preview must never stand beside a different target.
    ask.addEventListener("input", () => answer.show(invitation));
    return [ask, answer.element];
  },
};

function invitation() {
  return empty(
    "erasure",
    "Preview first",
    "Nothing is erased until you have seen the list and confirmed it.",
  );
}

async function preview(target, erase) {
  const { erased, redacted, also_in } = await post("forget", { ...target, dry_run: true });
  if (!erased.length && !redacted.length) {
    return empty(
      "erasure",
      "Nothing matches",
      "No record that this token may see would be erased.",
    );
  }
  const lists = await Promise.all([
    quoted("Will be erased", erased),
    quoted("Will stay, less the erased words or citations", redacted),
    quoted("Will stay, though they say the same", also_in),
  ]);
  return [lists, confirmation(() => erase(target))];
}

async function quoted(title, ids) {
  if (!ids.length) return null;
  const rows = await Promise.all(ids.slice(0, MOST_QUOTED).map(quotedRecord));
  const more =
    ids.length > MOST_QUOTED && h("li", h("small", `and ${ids.length - MOST_QUOTED} more`));
  return card(title, counted(ids.length, "record"), h("ul.rows", rows, more));
}

async function quotedRecord(id) {
  return h("li", h("div", await linkById(id)), h("code", id));
}

function confirmation(erase) {
  const confirm = button("Erase for good", erase, "danger");
  confirm.disabled = true;
  const agree = h("input", {
    type: "checkbox",
    onchange: () => (confirm.disabled = !agree.checked),
  });
  const hidden =
    session.token.clearance === "secret"
      ? ""
      : ", and that it also takes matches above my clearance";
  return h(
    "div.confirm.notice.bad",
    h("label", agree, `I understand that this cannot be undone${hidden}.`),
    confirm,
  );
}

function receipt(signed) {
  const lines = (texts) => texts.length > 0 && texts.map((text) => h("div", text));
  const facts = details({
    Receipt: h("code", signed.id),
    Signed: `${signed.at.replace("T", " ").slice(0, "2000-01-01 00:00".length)} UTC`,
    Erased: counted(signed.erased.length, "record"),
    Redacted: signed.redacted.length > 0 && counted(signed.redacted.length, "record"),
    Searched: lines(signed.checked),
    "Out of reach": lines(signed.unchecked),
    Unfinished: lines(signed.incomplete),
    Signature: h("code", signed.signature),
  });
  const state = badge(signed.verified ? "verified" : "unverified");
  return card(
    "Erased",
    state,
    h(
      "div.padded",
      facts,
      button("Download the receipt", () => download(signed)),
    ),
  );
}

function download(signed) {
  const href = URL.createObjectURL(
    new Blob([JSON.stringify(signed, null, 2)], { type: "application/json" }),
  );
  h("a", { href, download: `receipt-${signed.id}.json` }).click();
  URL.revokeObjectURL(href);
}
