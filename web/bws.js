// The annotator's page. It moves on only when the server has said that an answer is stored.
import { byId, call, showProblem } from "./bws-link.js";

const PLACES = [1, 2, 3, 4];
const form = byId("form");
let view = null; // the server's view of the open set
let shownAt = 0;
let busy = false;

const copyOf = (template) => byId(template).content.firstElementChild.cloneNode(true);
const radio = (role, place) => form.elements[role][place - 1];
const chosen = (role) => Number(form.elements[role].value);
const doneIn = (set) => set.judged + set.skipped;

function say(message) {
  byId("status").textContent = message;
}

// Focus goes to the heading, so that a screen reader starts there.
function showSection(id) {
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== id;
  byId(id).querySelector("h1").focus({ preventScroll: true });
  scrollTo(0, 0);
}

function addItem(place) {
  const item = copyOf("item");
  item.querySelector("kbd").textContent = place;
  item.querySelector("p").id = `text${place}`;
  for (const input of item.querySelectorAll("input")) {
    input.value = place;
    input.nextElementSibling.id = `${input.name}${place}`;
    input.setAttribute("aria-labelledby", `${input.name}${place} text${place}`);
  }
  byId("texts").append(item);
}

function showProgress(bar, set) {
  bar.max = set.total;
  bar.value = doneIn(set);
}

function showView(reply) {
  view = reply;
  const { question } = view;
  const position = question ? `question ${Math.min(doneIn(view) + 1, view.total)} of ${view.total}` : "finished";
  byId("position").textContent = `Set ${view.name}: ${position}`;
  showProgress(byId("progress"), view);
  for (const place of PLACES) {
    byId(`text${place}`).textContent = question?.[`text${place}`] ?? "";
    for (const role of ["best", "worst"]) radio(role, place).checked = question?.[role] === place;
  }
  for (const id of ["texts", "save", "skip"]) byId(id).hidden = !question;
  byId("finished").hidden = Boolean(question);
  byId("finished").textContent = `Thank you. You judged ${view.judged} and skipped ${view.skipped}.`;
  byId("reopen").hidden = Boolean(question) || view.skipped === 0;
  byId("undo").disabled = view.previous === null;
  shownAt = performance.now();
  showSection("work");
}

async function act(action, body, success = "") {
  if (busy) return;
  busy = true;
  say("");
  const reply = await call(action, body);
  busy = false;
  if (!reply) return;
  showView(reply);
  say(success);
}

function setRow(set) {
  const row = copyOf("set");
  row.querySelector("strong").textContent = `Set ${set.name}`;
  row.querySelector("span").textContent =
    `${set.judged} of ${set.total} judged` + (set.skipped ? `, ${set.skipped} skipped` : "");
  showProgress(row.querySelector("progress"), set);
  row.querySelector("button").addEventListener("click", () => act("next", { set: set.set }));
  return row;
}

async function showSets({ resume }) {
  const study = await call("welcome");
  if (!study) return;
  const last = study.sets.find((set) => set.set === study.last_set);
  if (resume && last && doneIn(last) < last.total) return act("next", { set: last.set });
  byId("sets").replaceChildren(...study.sets.map(setRow));
  say("");
  showSection("choice");
}

function save() {
  if (!view.question) return;
  const [best, worst] = [chosen("best"), chosen("worst")];
  if (!best || !worst) return showProblem(`Choose the ${best ? "weakest" : "strongest"} text first.`);
  const duration_ms = Math.round(performance.now() - shownAt);
  act("judge", { question: view.question.id, best, worst, duration_ms }, "Saved.");
}

// No text is both, so the newer choice wins.
function choose(role, place) {
  radio(role, place).checked = true;
  radio(role === "best" ? "worst" : "best", place).checked = false;
  showProblem("");
}

// The first number is the strongest and the second the weakest. A third starts again.
function chooseByKey(place) {
  if (chosen("best") && chosen("worst")) form.reset();
  const role = chosen("best") && chosen("best") !== place ? "worst" : "best";
  choose(role, place);
  say(`Text ${place} is the ${role === "best" ? "strongest" : "weakest"}.`);
}

function onKey(event) {
  if (byId("work").hidden || busy || event.ctrlKey || event.altKey || event.metaKey) return;
  // Some layouts have other signs on the number keys.
  const place = Number(event.code.match(/^Digit(\d)$/)?.[1] ?? event.key);
  const button = { s: "skip", u: "undo" }[event.key.toLowerCase()];
  let action;
  if (event.key === "Enter" && !(event.target instanceof HTMLButtonElement)) action = save;
  else if (!byId("shortcuts").checked) return;
  else if (PLACES.includes(place) && view.question) action = () => chooseByKey(place);
  else if (button && !byId(button).hidden) action = () => byId(button).click();
  else return;
  event.preventDefault();
  if (!event.repeat) action();
}

// The second click of a double click would fall on the next question.
function onClick(id, action) {
  byId(id).addEventListener("click", (event) => {
    event.preventDefault();
    if (event.detail < 2) action();
  });
}

PLACES.forEach(addItem);
addEventListener("keydown", onKey);
form.addEventListener("change", (event) => choose(event.target.name, Number(event.target.value)));
onClick("begin", () => showSets({ resume: true }));
onClick("leave", () => showSets({ resume: false }));
onClick("save", save);
onClick("skip", () => act("skip", { question: view.question.id }, "Skipped."));
onClick("undo", () => act("undo", { question: view.previous }, "Your last answer is taken back."));
onClick("reopen", () => act("reopen", { set: view.set }));

const study = await call("welcome");
if (study) {
  for (const id of ["name", "question", "warning"]) byId(id).textContent = study[id];
  for (const note of document.querySelectorAll(".help")) {
    note.textContent = study.help;
    note.hidden = !study.help;
  }
  showSection("welcome");
}
