// The owner's page: the study's report, as the server renders and escapes it.
import { byId, call } from "./bws-link.js";

async function refresh() {
  const reply = await call("overview");
  if (!reply) return;
  byId("overview").innerHTML = reply.html;
  byId("status").textContent = `As of ${new Date().toLocaleTimeString()}`;
}

byId("refresh").addEventListener("click", refresh);
refresh();
