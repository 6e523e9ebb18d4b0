// Calls to the API, and the events that it has yet to confirm.
const TOKEN_KEY = "pincite-token";
const OUTBOX_KEY = "pincite-outbox";
// Longer than the server waits for Kafka.
const PATIENCE_MS = 20000;
const REFUSALS = [400, 403, 413];

const { Listing, Pager, make, state } = window.pinciteViewer;
const byId = (id) => document.getElementById(id);

class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function api(path, options = {}) {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(path, { ...options, headers, signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => {
    throw new ApiError("The server cannot be reached. Trying again…");
  });
  if (response.status === 401) throw new ApiError(token ? "That token is not the right one." : "", 401);
  // A proxy's own errors are not JSON.
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  throw new ApiError(body?.error?.message ?? `The server gave no usable reply (status ${response.status}). Trying again…`, response.status);
}

function keepToken(token) {
  // Anything else cannot stand in a header, and is no token of ours.
  sessionStorage.setItem(TOKEN_KEY, token.trim().replace(/[^!-~]/g, "?"));
}

const stored = (key) => JSON.parse(localStorage.getItem(key) ?? "[]");
const store = (key, list) => localStorage.setItem(key, JSON.stringify(list));
// crypto.randomUUID exists only on HTTPS and loopback.
const randomId = () => [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-");

// An event whose reply was lost may have been written. So it is kept, also over a reload, and sent
// again under its id until the server confirms or refuses it.
const outbox = {
  isSending: false,

  waiting: (path) => stored(OUTBOX_KEY).filter((item) => item.path === path).map((item) => item.event),

  add(path, event) {
    store(OUTBOX_KEY, [...stored(OUTBOX_KEY), { path, event: { ...event, event_id: randomId() } }]);
    this.send();
  },

  async send() {
    if (this.isSending) return;
    this.isSending = true;
    let [next] = stored(OUTBOX_KEY);
    while (next && (await this.settle(next))) {
      store(OUTBOX_KEY, stored(OUTBOX_KEY).filter(({ event }) => event.event_id !== next.event.event_id));
      [next] = stored(OUTBOX_KEY);
    }
    this.isSending = false;
  },

  async settle({ path, event }) {
    const notice = byId("sending-problem");
    try {
      await api(path, { method: "POST", body: JSON.stringify(event) });
      notice.textContent = "";
      return true;
    } catch (error) {
      const isRefused = REFUSALS.includes(error.status);
      notice.textContent = isRefused ? `The server refused that: ${error.message}` : "Not confirmed yet. It is kept, and will be sent again.";
      return isRefused;
    }
  },
};
