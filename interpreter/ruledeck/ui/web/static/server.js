// Talks to the server. Addresses are relative to the seat's link, which is its only credential.

const RETRY_MS = 1500;
const HIDDEN_POLL_MS = 3000;
const POLL_TIMEOUT_MS = 40000; // longer than the server holds a poll
const NOT_FOUND = 404;
const NO_CONTENT = 204;

/** The server's reason for refusing a request, or word that it cannot be reached. */
export class Refusal extends Error {
  constructor(reason, status) {
    super(reason);
    this.status = status;
  }
}

async function request(address, options) {
  let response;
  try {
    response = await fetch(address, options);
  } catch {
    throw new Refusal("The table cannot be reached.");
  }
  if (response.status === NO_CONTENT) return null;
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  throw new Refusal(body?.error ?? "The table cannot be reached.", response.status);
}

export function get(name, query = {}, signal = undefined) {
  return request(`${name}?${new URLSearchParams(query)}`, { signal });
}

export function post(name, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return request(name, { method: "POST", headers, body: JSON.stringify(body) });
}

function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Calls `onScene` whenever the table changes, and `onTrouble` with what is wrong, or with "". */
export async function follow(onScene, onTrouble) {
  let after = "";
  for (;;) {
    // A browser allows few connections to one server, so a hidden tab does not hold one open.
    const wait = document.hidden ? 0 : 1;
    let scene;
    try {
      scene = await get("scene", { after, wait }, AbortSignal.timeout(POLL_TIMEOUT_MS));
    } catch (refusal) {
      const isGone = refusal.status === NOT_FOUND;
      onTrouble(
        isGone ? refusal.message : "The connection is lost. Nothing else is: trying again…",
      );
      after = "";
      await pause(RETRY_MS);
      continue;
    }
    onTrouble("");
    if (scene) {
      after = scene.revision;
      onScene(scene);
    }
    if (!wait) await pause(HIDDEN_POLL_MS);
  }
}
