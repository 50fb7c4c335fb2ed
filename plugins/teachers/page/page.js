// Users' text reaches the page only as text nodes, never as markup.

const PAUSE_MS = 150; // After the last keystroke, before the text is checked.
const POLL_MS = 1500; // While the generator is learning.

const $ = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

let shown = null; // The question on the card.
let setAside = null; // While an earlier answer is open: the question that was there, as typed.
let sentences = []; // Those of the text in the box.
let served = new Map(); // By template, how many inputs a sentence would serve.
let busy = false;
let poll = null;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function plain(tag, text, className = "") {
  return Object.assign(element(tag, className, text), { dir: "auto" });
}

async function call(name, body = {}) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" } };
  const response = await fetch(`api/${name}`, { ...request, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The program has stopped. Your earlier answers are saved, but this one is not. "
      + "Run the same command again, and open the address that it prints.");
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

function report(error) {
  $("problem").textContent = error?.message ?? "";
  $("problem").hidden = !error;
}

// One change at a time, so that a second key press can't answer a question that is not yet shown.
function action(work) {
  return async (event) => {
    event?.preventDefault();
    if (busy) return;
    busy = true;
    document.body.ariaBusy = "true";
    await work().then(() => report(null), report);
    busy = false;
    document.body.ariaBusy = "false";
  };
}

function afterPause(work) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(() => work().catch(report), PAUSE_MS);
  };
}

// For slow work: it never runs twice at once, and runs again if it was asked for meanwhile.
function inBackground(work) {
  let running = false;
  let due = false;
  return async () => {
    due = true;
    if (running) return;
    running = true;
    while (due && !$("finish").hidden) {
      due = false;
      await work().catch(() => {}); // The next action will say what is wrong.
    }
    running = false;
  };
}

// Forms: Enter saves. If there is a warning, it takes a second Enter.

function showWarnings(form, warnings, held = false) {
  form.querySelector(".warnings").replaceChildren(...warnings.map((one) => plain("li", one)));
  const button = form.querySelector(".main");
  button.classList.toggle("anyway", held);
  button.firstChild.textContent = (form.id === "card" ? "Approve" : "Save") + (held ? " anyway" : "");
}

async function save(form, name, body) {
  const anyway = form.querySelector(".main").classList.contains("anyway");
  const reply = await call(name, { ...body, text: form.querySelector("textarea").value, anyway });
  if (!reply.warnings) return reply;
  showWarnings(form, reply.warnings, true);
  return null;
}

function bindKeys(form, onEscape) {
  const box = form.querySelector("textarea");
  box.addEventListener("input", () => showWarnings(form, [...form.querySelectorAll(".warnings li")].map((one) => one.textContent)));
  box.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") onEscape();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    if (!event.repeat) form.requestSubmit(); // A key held down must not approve unread texts.
  });
}

// Questions

const measure = inBackground(async () => showCurve(await call("progress")));

// The curve has pairs of a number of changes and the share approved.
function showCurve({ curve }) {
  const [changes, share] = curve.at(-1);
  $("share").textContent = `${Math.floor(100 * share)}%`;
  $("bar").value = share;
  const points = curve.map(([x, y]) => `${(100 * x) / Math.max(changes, 1)},${40 - 40 * y}`).join(" ");
  $("curve").setAttribute("points", points);
  $("area").setAttribute("points", `0,40 ${points} ${changes ? 100 : 0},40`);
}

function showCounts(state) {
  const left = state.left === null ? [] : [`${counted(state.left, "question")} left`];
  const learning = state.learning ? ["learning…"] : [];
  $("counts").textContent = [`${counted(state.answers, "answer")} saved`, ...left, ...learning].join(" · ");
  $("undo").disabled = $("undo-wording").disabled = !state.can_undo;
  clearTimeout(poll);
  if (state.learning) poll = setTimeout(() => refresh().catch(report), POLL_MS);
}

// A proposal only ever fills an empty box: text must not change under someone who is reading it.
async function refresh() {
  const before = shown;
  const state = await call("state");
  if (shown !== before || $("finish").hidden) return;
  showCounts(state);
  if (state.question?.text && state.question.mr === shown?.mr && !shown.text && !$("text").value) {
    showQuestion(state.question, { focus: false });
  }
}

function showState(state) {
  showCurve(state);
  showCounts(state);
  $("no-recent").hidden = state.recent.length > 0;
  $("recent").replaceChildren(...state.recent.map(recentAnswer));
  $("done-reason").textContent = state.left === 0 ? "That was the last question." : "Nothing is left to ask.";
  const typed = setAside?.question?.mr === state.question?.mr ? setAside?.typed : undefined;
  setAside = null;
  showQuestion(state.question, { typed });
  measure();
}

function recentAnswer({ mr, text, facts }) {
  const button = element("button", text === null ? "skipped" : "", plain("span", text ?? `Skipped: ${facts}`));
  button.onclick = action(async () => {
    const question = await call("reopen", { mr });
    setAside ??= { question: shown, typed: $("text").value === shown?.text ? undefined : $("text").value };
    showQuestion(question);
  });
  return element("li", "", button);
}

function showQuestion(question, { typed, focus = true } = {}) {
  shown = question;
  served = new Map();
  $("card").hidden = !question;
  $("done").hidden = Boolean(question);
  if (!question) return $("done").focus();
  $("skip").hidden = Boolean(setAside);
  $("back").hidden = !setAside;
  $("occasion").textContent = occasion(question);
  $("prompt").textContent = question.text ? "Is this how you would say it? If not, correct it." : "How would you say it?";
  $("facts").replaceChildren(...question.facts.map(factGroup));
  $("text").value = typed ?? question.text;
  showReview({ sentences: [], warnings: [], note: "" });
  check();
  if (focus) $("text").focus();
}

function occasion(question) {
  if (setAside) return "An earlier question";
  const why = question.serves
    ? `Your answer should help about ${counted(question.serves, "input")}.`
    : "A check: does the approved wording suit these values too?";
  return why + (question.drafted ? " A model wrote this text." : "");
}

function factGroup({ heading, facts }) {
  const fact = ([name, values]) => element("div", "", plain("dt", name), ...values.map((one) => plain("dd", one)));
  return element("section", "", heading ? plain("h2", heading) : "", element("dl", "", ...facts.map(fact)));
}

function showReview(review, held = false) {
  showWarnings($("card"), review.warnings, held);
  $("note").textContent = review.note;
  sentences = review.sentences;
  showSentences();
  if (sentences.some((one) => one.is_new && !served.has(one.template))) countServed();
}

function showSentences() {
  $("sentences").replaceChildren(...sentences.map(({ text, is_new, template }) => {
    const count = served.has(template) ? ` · serves ${counted(served.get(template), "input")}` : "";
    const badge = element("span", "badge", is_new ? `new${count}` : "already approved");
    return element("li", is_new ? "new" : "", plain("span", text), badge);
  }));
}

const countServed = inBackground(async () => {
  const [question, asked] = [shown, sentences];
  const counts = new Map(Object.entries(await call("serves", { mr: shown.mr, text: $("text").value })));
  if (shown !== question) return;
  for (const { template } of asked) served.set(template, counts.get(template) || 1);
  showSentences();
});

const check = inBackground(async () => {
  const [question, text] = [shown, $("text").value];
  const review = await call("check", { mr: question.mr, text });
  const held = $("approve").classList.contains("anyway");
  if (shown === question && text === $("text").value) showReview(review, held);
});

const skip = action(async () => {
  if (shown && !setAside) showState(await call("skip", { mr: shown.mr }));
});

const undo = action(async () => {
  if ($("undo").disabled) return;
  const state = await call("undo");
  setAside = null;
  showState(state);
  if (!$("wording").hidden) await listWording();
});

const goBack = action(async () => {
  if (setAside) showState(await call("state"));
});

// Approved sentences

async function listWording() {
  const search = $("search").value;
  const { sentences: found, count } = await call("wording", { search });
  if (search !== $("search").value) return;
  const cut = count > found.length ? `; the first ${found.length} are shown` : "";
  $("found").textContent = counted(count, "sentence") + cut;
  $("approved").replaceChildren(...found.map(approvedSentence));
}

function approvedSentence({ key, example }) {
  const row = $("sentence").content.firstElementChild.cloneNode(true);
  const [form, box, edit] = ["form", "textarea", ".edit"].map((one) => row.querySelector(one));
  // The key has the sentence's wording and its attributes in turn.
  row.querySelector(".pattern").append(...key.map((piece, at) => (at % 2 ? plain("mark", piece) : piece)));
  row.querySelector(".example").textContent = key.length > 1 ? `As in: ${example}` : "";
  const changed = async (state) => {
    if (!state) return;
    showState(state);
    await listWording();
    $("search").focus();
  };
  const close = () => {
    form.hidden = true;
    edit.focus();
  };
  edit.onclick = () => {
    form.hidden = false;
    box.value = example;
    showWarnings(form, []);
    box.focus();
  };
  bindKeys(form, close);
  row.querySelector(".cancel").onclick = close;
  form.onsubmit = action(async () => changed(await save(form, "edit", { key })));
  const withdraw = row.querySelector(".withdraw");
  withdraw.onclick = action(async () => {
    const reply = await call("withdraw", { key, anyway: withdraw.textContent !== "Withdraw" });
    if (!reply.warnings) return changed(reply);
    row.querySelector(".cost").replaceChildren(...reply.warnings.map((one) => plain("li", one)));
    withdraw.textContent = "Withdraw anyway";
  });
  return row;
}

function showView(name) {
  for (const view of ["questions", "wording"]) {
    $(view).hidden = view !== name;
    $(`to-${view}`).ariaPressed = String(view === name);
  }
}

bindKeys($("card"), goBack);
$("card").onsubmit = action(async () => {
  const state = await save($("card"), "answer", { mr: shown.mr });
  if (state) showState(state);
});
$("text").addEventListener("input", afterPause(check));
$("search").oninput = afterPause(listWording);
$("skip").onclick = skip;
$("back").onclick = goBack;
$("undo").onclick = $("undo-wording").onclick = undo;
$("to-questions").onclick = () => {
  showView("questions");
  $(shown ? "text" : "done").focus();
};
$("to-wording").onclick = action(async () => {
  await listWording();
  showView("wording");
  $("search").focus();
});
$("finish").onclick = action(async () => {
  await call("finish");
  clearTimeout(poll);
  showView("");
  for (const button of document.querySelectorAll("nav button")) button.hidden = true;
  $("finished").hidden = false;
  $("finished").focus();
});
document.addEventListener("keydown", (event) => {
  if (!event.altKey || event.repeat || $("finish").hidden) return;
  if (event.key === "ArrowUp") undo(event);
  if (event.key === "ArrowDown" && !$("questions").hidden) skip(event);
});

action(async () => showState(await call("state")))();
