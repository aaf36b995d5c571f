// What the annotator's and the owner's pages share: calls made with the token in the page's link.
const TIMEOUT_MS = 30000;

export const byId = (id) => document.getElementById(id);

// Another link in the same tab is another person.
addEventListener("hashchange", () => location.reload());

export function showProblem(message) {
  byId("problem").textContent = message;
  byId("problem").className = message ? "alert" : "";
  if (message) byId("problem").scrollIntoView({ block: "nearest" });
}

// Gives the reply, or shows what went wrong and gives null.
export async function call(action, body = {}) {
  showProblem("");
  try {
    const response = await fetch(`api/${action}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${location.hash.slice(1)}`, "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const reply = await response.json();
    if (response.ok) return reply;
    showProblem(`That did not work: ${reply.error.message}.`);
  } catch {
    showProblem("The server did not answer. Your earlier work is safe; try again in a moment.");
  }
  return null;
}
