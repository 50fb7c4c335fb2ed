// The view of outputs. Text only ever goes in through textContent. The query of the page's address
// holds the state of the controls, so that a link, a reload and the Back button all give the same
// view. Links within the page change only the fragment, and so leave the view as it is.
const PAGE = 10;
const PIXELS_PER_LETTER = 8;

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  if (className) element.className = className;
  return element;
}

// Phones and word processors turn quotes into curly ones.
const folded = (text) =>
  text.normalize("NFKC").toLowerCase().replace(/[“”„‟«»]/g, '"').replace(/[‘’]/g, "'").replace(/[^\S\n]+/g, " ");

// Each phrase in quotes, and each word outside them.
const searchTerms = (query) =>
  [...folded(query).matchAll(/"([^"]+)"|[^\s"]+/g)].map((found) => (found[1] ?? found[0]).trim());

// The positions of `words` that are outside a longest subsequence shared with `others`.
function differing(words, others) {
  const longest = Array.from({ length: words.length + 1 }, () => new Uint32Array(others.length + 1));
  for (let i = words.length - 1; i >= 0; i--)
    for (let j = others.length - 1; j >= 0; j--)
      longest[i][j] = words[i] === others[j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
  const found = new Set(words.keys());
  for (let i = 0, j = 0; i < words.length && j < others.length; ) {
    if (words[i] === others[j]) (found.delete(i++), j++);
    else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return found;
}

function addNotes(parent, { faults, doubts }) {
  for (const [kind, notes] of [["fault", faults], ["doubt", doubts]])
    for (const note of notes) {
      parent.append(" ");
      add(parent, "span", note, kind).title = kind;
    }
}

// `lines` has one item for each distinct output. With `paired`, two lines are marked against each other.
function drawText(parent, input, references, lines, paired) {
  const pieces = (text) => text.match(/[\p{L}\p{M}\p{N}]+\s*|\S\s*/gu) ?? [];
  const bare = (text) => pieces(text).map((piece) => piece.trim());
  add(parent, "div", input, "input");
  lines.forEach((line, number) => {
    const row = add(parent, "div", "", "line output");
    add(row, "div", line.names);
    const cell = add(row, "div");
    const marked = paired ? differing(bare(line.text), bare(lines[1 - number].text)) : new Set();
    if (!marked.size) cell.append(line.text);
    else
      pieces(line.text).forEach((piece, place) => {
        if (!marked.has(place)) return cell.append(piece);
        const mark = marked.has(place - 1) ? cell.lastChild : add(cell, "mark");
        const goesOn = marked.has(place + 1);
        mark.append(goesOn ? piece : piece.trimEnd());
        if (!goesOn) cell.append(piece.slice(piece.trimEnd().length));
      });
    addNotes(cell, line);
  });
  const row = add(parent, "div", "", "line references");
  add(row, "div", references.length > 1 ? `${references.length} references` : "reference");
  const cell = add(row, "div");
  for (const reference of references) add(cell, "div", reference);
}

// Each word is a column, with its tag or head under it. A long sentence wraps into several tables.
function drawAligned(parent, input, references, lines, paired) {
  const words = input.split(" ");
  const wanted = references.map((reference) => reference.split(" "));
  const outputs = lines.map((line) => line.text.split(" "));
  const hasHeads = wanted[0].every((token) => /^\d+:/.test(token));
  // Long names would crowd out the words, so they then stand above the table, under numbers.
  const crowded = lines.some((line) => line.names.length * PIXELS_PER_LETTER > parent.clientWidth / 3);
  const labels = lines.map((line, number) => (crowded ? `output ${number + 1}` : line.names));
  if (crowded) lines.forEach((line, number) => add(parent, "div", `${labels[number]}: ${line.names}`, "key"));
  const rows = [
    ...(hasHeads ? [["", words.map((_, place) => `${place + 1}`), "key"]] : []),
    ["", words, "input"],
    ...wanted.map((tokens) => ["reference", tokens, "reference"]),
    ...lines.map((line, number) => [labels[number], outputs[number], "output", line.wrong]),
  ];
  const box = add(parent, "div", "", "scrolls");
  const addTable = () => {
    const table = add(box, "table", "", "aligned");
    for (const [name, , kind] of rows) add(add(table, "tr", "", kind), "th", name).scope = "row";
    return table;
  };
  let table = addTable();
  for (let place = 0; place < Math.max(...rows.map(([, tokens]) => tokens.length)); place++) {
    const cells = rows.map(([, tokens, kind, wrong], number) => {
      const marked = kind === "output" && paired && outputs[0][place] !== outputs[1][place];
      const cell = add(table.rows[number], "td", marked ? "" : tokens[place], wrong?.includes(place) ? "wrong" : "");
      if (marked) add(cell, "mark", tokens[place]);
      return cell;
    });
    if (cells[0].cellIndex > 1 && table.offsetWidth >= box.clientWidth) {
      table = addTable();
      cells.forEach((cell, number) => table.rows[number].append(cell));
    }
  }
  for (const line of lines) {
    const faults = line.wrong.length ? [] : line.faults; // The marks show them already.
    if (faults.length || line.doubts.length) addNotes(add(parent, "div", line.names, "key"), { ...line, faults });
  }
}

for (const view of document.querySelectorAll(".outputs")) {
  const find = (selector) => view.querySelector(selector);
  const { arms, total, aligned, rows } = JSON.parse(find("script").textContent);
  const form = find("form");
  const controls = form.elements;
  const keyOf = (control) => `${view.id}.${control.name}`;
  let limit = PAGE;
  let drawnQuery = null;

  // The chosen arms' outputs for one input. Arms that say the same share a line.
  function linesOf([, , outputs, given], columns) {
    const lines = new Map();
    for (const column of columns.filter((one) => given[one] !== null)) {
      if (!lines.has(given[column])) {
        const [text, faults, doubts, wrong] = outputs[given[column]];
        lines.set(given[column], { text, faults, doubts, wrong, arms: [] });
      }
      lines.get(given[column]).arms.push(arms[column]);
    }
    return [...lines.values()];
  }

  function draw() {
    const chosen = [...new Set([controls.arm.value, controls.beside.value])].filter(Boolean);
    const columns = chosen.length ? chosen.map((arm) => arms.indexOf(arm)) : [...arms.keys()];
    const terms = searchTerms(controls.words.value);
    const [differ, faults, doubts] = ["differ", "faults", "doubts"].map((name) => controls[name].checked);
    const alone = columns.length === 1;
    find(".hint").hidden = !(differ && alone);
    const found = rows.filter((row) => {
      const lines = linesOf(row, columns);
      if (differ && !alone && lines.every(({ text }) => text === lines[0].text)) return false;
      if (faults && !lines.some((line) => line.faults.length)) return false;
      if (doubts && !lines.some((line) => line.doubts.length)) return false;
      const texts = terms.length ? [row[0], row[1], ...lines.map((line) => [line.text, line.faults, line.doubts])] : [];
      const text = folded(texts.flat(2).join("\n"));
      return terms.every((term) => text.includes(term));
    });

    const number = (count) => count.toLocaleString("en");
    let scope = total > rows.length ? `, an even sample of all ${number(total)}; the run folder has every output` : "";
    if (total === null) scope = ", which may be a sample, each with one of its references";
    find(".count").textContent = `${number(found.length)} of ${number(rows.length)} inputs${scope}. Outputs are the first seed's.`;
    find(".examples").replaceChildren();
    for (const row of found.slice(0, limit)) {
      const lines = linesOf(row, columns);
      for (const line of lines) {
        const many = line.arms.length > 4 ? `${line.arms[0]} and ${line.arms.length - 1} more` : line.arms.join(" · ");
        line.names = line.arms.length > 2 && line.arms.length === arms.length ? "all arms" : many;
      }
      const paired = columns.length === 2 && lines.length === 2;
      (aligned ? drawAligned : drawText)(add(find(".examples"), "div", "", "example"), row[0], row[1], lines, paired);
    }
    find("button").hidden = found.length <= limit;
  }

  function restart() {
    drawnQuery = location.search;
    limit = PAGE;
    draw();
  }

  function follow() {
    const state = new URLSearchParams(location.search);
    for (const control of controls) {
      if (control.type === "checkbox") control.checked = state.has(keyOf(control));
      else control.value = state.get(keyOf(control)) ?? "";
      if (control.selectedIndex < 0) control.selectedIndex = 0;
    }
    if (location.search !== drawnQuery) restart();
  }

  form.addEventListener("input", ({ target }) => {
    const state = new URLSearchParams(location.search);
    const values = new FormData(form);
    for (const control of controls) {
      if (values.get(control.name)) state.set(keyOf(control), values.get(control.name));
      else state.delete(keyOf(control));
    }
    // Typing makes one step of the history, not one for each letter.
    const typing = target.type === "search" ? "typing" : null;
    history[typing && history.state === typing ? "replaceState" : "pushState"](typing, "", `?${state}#${view.id}`);
    restart();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  find("button").addEventListener("click", () => { limit *= 4; draw(); });
  addEventListener("popstate", follow);
  addEventListener("pageshow", follow);
  follow(); // Now, so that the page has its full height when the browser scrolls to a fragment.
}
