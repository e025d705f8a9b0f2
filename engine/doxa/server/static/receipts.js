// The signed receipts of erasures.

import { list } from "./api.js";
import { h } from "./dom.js";
import { badge, button, card, details, growing } from "./parts.js";
import { counted } from "./words.js";

const minute = (time) => `${time.replace("T", " ").slice(0, "2000-01-01 00:00".length)} UTC`;
const state = (signed) => badge(signed.verified ? "verified" : "unverified");

export function receipt(signed) {
  const lines = (texts) => texts.length > 0 && texts.map((text) => h("div", text));
  const facts = details({
    Receipt: h("code", signed.id),
    Signed: minute(signed.at),
    Erased: counted(signed.erased.length, "record"),
    Redacted: signed.redacted.length > 0 && counted(signed.redacted.length, "record"),
    Searched: lines(signed.checked),
    "Out of reach": lines(signed.unchecked),
    Unfinished: lines(signed.incomplete),
    Signature: h("code", signed.signature),
  });
  const saving = button("Download the receipt", () => download(signed));
  return card("Erased", state(signed), h("div.padded", facts, saving));
}

export async function receipts() {
  function row(signed) {
    const counts = `${signed.erased.length} erased, ${signed.redacted.length} redacted`;
    const about = h("div", minute(signed.at), h("small", `${counts} · ${signed.id}`));
    return h(
      "li",
      about,
      state(signed),
      button("Download", () => download(signed)),
    );
  }
  const rows = await growing(async (cursor) => {
    const { items, next } = await list("receipts", { limit: 20, cursor });
    return { rows: items.map(row), next };
  });
  return rows.children.length > 0 && card("Receipts", "Newest first", rows);
}

function download(signed) {
  const content = new Blob([JSON.stringify(signed, null, 2)], { type: "application/json" });
  const href = URL.createObjectURL(content);
  h("a", { href, download: `receipt-${signed.id}.json` }).click();
  URL.revokeObjectURL(href);
}
