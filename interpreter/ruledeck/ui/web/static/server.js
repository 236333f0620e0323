// Talks to the server. Addresses are relative to the seat's link, which is its only credential.

const RETRY_MS = 1500;
const HIDDEN_POLL_MS = 3000;
const POLL_TIMEOUT_MS = 40000; // longer than the server holds a poll
const UNREACHABLE = "The connection is lost, but the game is safe. Trying again…";
const NO_CONTENT = 204;

/** The server's reason for refusing a request, or word that it cannot be reached. */
export class Refusal extends Error {}

async function request(address, options) {
  let response;
  try {
    response = await fetch(address, options);
  } catch {
    throw new Refusal(UNREACHABLE);
  }
  if (response.status === NO_CONTENT) return null;
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  throw new Refusal(body?.error ?? UNREACHABLE);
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
      onTrouble(refusal.message);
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
