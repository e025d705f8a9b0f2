// Calls to the server. The token lasts as long as the tab.

const TOKEN_KEY = "doxa-token";
const PAGE_SIZE = 500;

export const session = {
  /** What the token stands for, once the server has accepted it. */
  token: null,

  /** What views hold on to while the user is in another. */
  kept: new Map(),

  get saved() {
    return sessionStorage.getItem(TOKEN_KEY);
  },

  get mayManage() {
    return this.token.right === "manage";
  },

  async open(secret) {
    if (/[^\x21-\x7e]/.test(secret))
      throw new Error("That is not a token. One starts with “doxa.”");
    sessionStorage.setItem(TOKEN_KEY, secret);
    this.token = await get("token");
  },

  close(reason) {
    sessionStorage.removeItem(TOKEN_KEY);
    const wasOpen = this.token !== null;
    this.token = null;
    this.kept.clear();
    if (wasOpen) dispatchEvent(new CustomEvent("signedout", { detail: reason }));
  },
};

export async function request(path, { query = {}, headers, ...options } = {}) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  const response = await fetch(`v1/${path}?${new URLSearchParams(given)}`, {
    ...options,
    headers: { ...headers, Authorization: `Bearer ${session.saved}` },
  }).catch((cause) => {
    const message = "The server does not answer. Is doxa serve still running?";
    throw new Error(message, { cause });
  });
  if (!response.ok) throw await failureOf(response);
  return response;
}

async function failureOf(response) {
  const isJson = response.headers.get("Content-Type") === "application/json";
  const message = isJson ? (await response.json()).error.message : `HTTP ${response.status}`;
  if (response.status === 401) session.close(message);
  return Object.assign(new Error(message), { status: response.status });
}

export async function get(path, query) {
  return (await request(path, { query })).json();
}

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

/** The first page of a listing, as `{ items, next }`. */
export function list(path, query) {
  return get(path, { limit: PAGE_SIZE, ...query });
}

/** Up to `most` records of a listing, as `{ items, next }`. */
export async function listUpTo(most, path, query) {
  const items = [];
  let next = null;
  do {
    const page = await list(path, { ...query, limit: 1000, cursor: next });
    items.push(...page.items);
    next = page.next;
  } while (next && items.length < most);
  return { items, next };
}

/** Whether a failed request may have been carried out all the same. */
export const isInDoubt = (error) => !(error.status < 500);

export function recordPath(id, verb) {
  return ["records", encodeURIComponent(id), verb].filter(Boolean).join("/");
}
