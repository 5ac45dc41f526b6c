// Sorts, filters and plays the utterances. Users' text reaches the page only as text nodes.
"use strict";

// Each takes an utterance's errors, those of the other system, and its words.
const FILTERS = {
  all: () => true,
  "with errors": own => own > 0,
  "with no errors": own => own === 0,
  better: (own, other) => own < other,
  worse: (own, other) => own > other,
};
const ORDERS = {
  "most changed": (own, other) => -Math.abs(own - other) - own / 1e6,
  "most improved": (own, other) => own - other,
  "most worsened": (own, other) => other - own,
  "most errors": own => -own,
  "highest WER": (own, other, words) => -own / Math.max(words, 1),
  longest: (own, other, words) => -words,
  "as in the test set": () => 0,
};

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function menu(name, options, value) {
  const made = element("select", { name });
  for (const [value, text] of options) made.append(element("option", { value }, text));
  if (value !== undefined) made.value = value;
  return made;
}

// So that a search finds a word however its keyboard spells it.
const folded = text =>
  text.normalize("NFKC").toLowerCase().replace(/[\u200c\u064b-\u0652]/g, "")
    .replace(/[\u064a\u0649]/g, "\u06cc").replace(/\u0643/g, "\u06a9");
const side = (line, at) =>
  line.map(part => (typeof part === "string" ? part : part[at])).filter(Boolean).join(" ");
const number = count => count.toLocaleString("en");
const counted = (count, unit) => `${number(count)} ${unit}${count === 1 ? "" : "s"}`;

function marked(line) {
  const made = document.createDocumentFragment();
  for (const part of line) {
    const [kind, said, heard] = part;
    if (typeof part === "string") made.append(part, " ");
    else {
      const above = element("small", {}, said || "+");
      made.append(element("span", { className: kind }, above, " ", heard || "–"), " ");
    }
  }
  return made;
}

const player = element("audio");
let playing = null;

function stop(text = "▶ play") {
  player.pause();
  if (playing) playing.textContent = text;
  playing = null;
}

function playButton(source, id) {
  const button = element("button", { type: "button", className: "play", title: id }, "▶ play");
  button.onclick = () => {
    const wasPlaying = playing === button;
    stop();
    if (wasPlaying) return;
    playing = button;
    button.textContent = "■ stop";
    player.src = source;
    player.play().catch(error => {
      if (playing === button && error.name !== "AbortError") {
        stop("moved, or not a format that this browser plays");
      }
    });
  };
  return button;
}

function reader(section) {
  const data = JSON.parse(section.querySelector("script").textContent);
  const clips = window.reportClips?.[data.stamp] ?? [];
  const list = section.querySelector(".list"), status = section.querySelector(".status");
  const names = data.systems.map((system, at) => [at, system.name]);
  const same = values => values.map(value => [value, value]);
  const speakers = [...new Set(data.speakers)].filter(Boolean).sort();
  const controls = {
    system: menu("system", names, data.first),
    against: menu("against", [["", "none"], ...names], data.second),
    show: menu("show", same(Object.keys(FILTERS))),
    sort: menu("sort", same(Object.keys(ORDERS))),
    kind: menu("kind", [["", "any"], ...data.kinds]),
    speaker: menu("speaker", [["", "all"], ...same(speakers)]),
    find: element("input", { name: "find", type: "search", dir: "auto", placeholder: "word or id" }),
  };
  const form = element("form", { className: "controls", onsubmit: () => false, oninput: choose });
  for (const [name, control] of Object.entries(controls)) {
    if (control.length !== 1) form.append(element("label", {}, name, control));
  }
  const turn = (text, step) => element("button", { type: "button", onclick: () => {
    show(start + step * data.page);
    section.scrollIntoView();
  } }, text);
  const back = turn("previous", -1), on = turn("next", 1), place = element("span");
  section.prepend(form);
  list.after(element("nav", { className: "pages" }, back, place, on));

  const texts = [];
  const textOf = at =>
    (texts[at] ??= folded(`${side(data.lines[at], 1)}\n${side(data.lines[at], 2)}`));
  let chosen = [], start = 0, own, other;

  function choose() {
    own = data.systems[controls.system.value];
    other = data.systems[controls.against.value];
    const rival = other ?? own, wanted = folded(controls.find.value.trim());
    const speaker = controls.speaker.value, kind = Number(controls.kind.value);
    const by = rule => at => rule(own.errors[at], rival.errors[at], data.words[at]);
    const isFound = at => folded(data.ids[at]).includes(wanted) ||
      [own, rival].some(system => textOf(system.lines[at]).includes(wanted));
    chosen = [...data.ids.keys()].filter(by(FILTERS[controls.show.value]))
      .filter(at => !kind || kind & (own.kinds[at] | rival.kinds[at]))
      .filter(at => (!speaker || data.speakers[at] === speaker) && (!wanted || isFound(at)));
    const rank = by(ORDERS[controls.sort.value]);
    chosen.sort((a, b) => rank(a) - rank(b));
    status.textContent = summary();
    show(0);
  }

  function summary() {
    const sum = values => chosen.reduce((total, at) => total + values[at], 0);
    const wer = system => (100 * sum(system.errors) / Math.max(sum(data.words), 1)).toFixed(1);
    const count = sign => chosen.filter(at => sign * (other.errors[at] - own.errors[at]) > 0).length;
    const text = `${number(chosen.length)} of ${counted(data.ids.length, "utterance")}.`;
    if (!chosen.length) return text;
    if (!other) return `${text} Their WER is ${wer(own)}.`;
    return `${text} Their WER is ${wer(own)}, against ${wer(other)}: ` +
      `better in ${number(count(1))}, and worse in ${number(count(-1))}.`;
  }

  function show(from) {
    stop();
    start = from;
    const part = chosen.slice(start, start + data.page), end = start + part.length;
    list.replaceChildren(...part.map(utterance));
    place.textContent = `${number(start + 1)} to ${number(end)} of ${number(chosen.length)}`;
    place.parentNode.hidden = chosen.length <= data.page;
    back.disabled = !start;
    on.disabled = end === chosen.length;
  }

  function utterance(at) {
    const script = data.rtl ? { dir: "rtl", lang: "fa" } : { dir: "ltr" };
    const bdi = text => element("bdi", {}, text);
    const row = (name, count, words) => [
      element("div", { className: "label" }, bdi(name), " ", element("span", {}, count)),
      element("div", { className: "words", ...script }, words),
    ];
    const about = element("div", { className: "id" }, bdi(data.ids[at]), " ", bdi(data.speakers[at]));
    if (clips[at]) about.prepend(playButton(clips[at], data.ids[at]));
    return element("div", { className: "utterance" }, about,
      ...row("reference", counted(data.words[at], "word"), side(data.lines[own.lines[at]], 1)),
      ...[other, own].filter(Boolean).flatMap(system =>
        row(system.name, counted(system.errors[at], "error"), marked(data.lines[system.lines[at]]))));
  }

  choose();
}

player.onpause = () => player.paused && stop();
document.body.append(player);
document.querySelectorAll(".reader").forEach(reader);
