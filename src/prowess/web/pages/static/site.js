// Search and head to head on a written site, where no server can do them. The data comes from site_scripts.py.
// All HTML that is inserted here was made and escaped there.
"use strict";

const asked = new URLSearchParams(location.search);
const contenders = new Map();
const element = (id) => document.getElementById(id);

// These two follow search_key and search_words in Python.
function searchKey(text) {
  const plain = text.normalize("NFKD").toLowerCase().replace(/[\p{Mn}\p{Cf}]/gu, "");
  return [...plain].map((letter) => spellings[letter] ?? letter).join("") || plain.trim();
}

function searchWords(text) {
  const words = text.split(/\s+/).filter(Boolean).map(searchKey);
  const spelt = words.filter((word) => /[\p{L}\p{N}]/u.test(word));
  return spelt.length ? spelt : words;
}

function playersLike(text, without) {
  const words = searchWords(text);
  return players.filter(([id, keys]) => id !== without && words.every((word) => keys.some((key) => key.includes(word))));
}

const hasName = ([, keys], text) => keys.includes(searchKey(text));

function search(table) {
  const box = document.querySelector(".search input[name=q]");
  const first = players.find(([id]) => id === asked.get("first"));
  const most = Number(table.dataset.most);

  function show() {
    const found = playersLike(box.value, first?.[0]);
    // Whoever has just this name must not be crowded out by better players whose names contain it.
    if (found.length > most) found.sort((one, other) => hasName(other, box.value) - hasName(one, box.value));
    table.innerHTML = found.slice(0, most).map(([, , row]) => row).join("");
    for (const row of first ? table.rows : []) {
      const pair = new URLSearchParams({ first: first[0], second: found[row.sectionRowIndex][0] });
      row.querySelector("a")?.setAttribute("href", `${table.dataset.versus}?${pair}`);
    }
    element("nobody").hidden = found.length > 0;
    element("cut").hidden = found.length <= most;
  }

  if (first) {
    table.innerHTML = first[2];
    document.querySelector("h1").textContent = `Compare ${table.querySelector("bdi").textContent} with`;
    box.form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "first", value: first[0] }));
  }
  box.value = asked.get("q") ?? "";
  box.addEventListener("input", show);
  box.focus();
  show();
}

async function loadContender([id, , file]) {
  await new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src: file, onload, onerror }));
  });
  const [facts, ...pages] = contenders.get(id);
  const games = pages.flat().map(([match, side, place, race, mark, occasion, change]) => {
    return { match, side, place, race, mark, occasion, change };
  });
  return { id, ...facts, games };
}

// The only player besides the first whom a name, or a part of one, can mean.
function opponentMeant(first, typed) {
  const like = playersLike(typed, first);
  const choices = [players.filter(([id]) => id === typed && id !== first), like.filter((row) => hasName(row, typed)), like];
  return choices.find((rows) => rows.length === 1)?.[0];
}

function showMeetings(one, other) {
  const theirGames = new Map(other.games.map((game) => [game.match, game]));
  const meetings = one.games.flatMap((ours) => {
    const theirs = theirGames.get(ours.match);
    if (!theirs || theirs.side === ours.side) return [];
    const result = ours.place < theirs.place ? "win" : ours.place > theirs.place ? "loss" : "draw";
    return [{ ...ours, result, score: ours.mark && `${ours.mark} – ${theirs.mark}` }];
  });
  const count = (result) => meetings.filter((meeting) => meeting.result === result).length;
  const counted = (number, word) => `${number.toLocaleString("en")} ${word}${number === 1 ? "" : "s"}`;
  element("record").textContent = `${count("win")} – ${count("loss")}`;
  element("met").textContent =
    `Wins in ${counted(meetings.length, "meeting")}` + (count("draw") ? `, with ${counted(count("draw"), "draw")}` : "");

  const table = element("meetings").querySelector("tbody");
  const blank = table.rows[0];
  table.replaceChildren();
  for (const meeting of meetings.slice(0, Number(table.dataset.most))) {
    const [result, occasion, score, change] = table.appendChild(blank.cloneNode(true)).cells;
    const [style, outcome] = meeting.race ? raceResults[meeting.result] : [meeting.result, meeting.result];
    result.firstChild.classList.add(style);
    result.firstChild.textContent = outcome;
    occasion.innerHTML = meeting.occasion;
    score.textContent = meeting.score;
    change.innerHTML = meeting.change;
  }
  const whole = one.whole && other.whole;
  element("meetings").hidden = !meetings.length;
  element("never").hidden = meetings.length > 0 || !whole;
  element("partial").hidden = whole;
}

function showOdds(one, other) {
  const against = (player, opponent) => player.odds.find(([id]) => id === opponent.id)?.slice(1);
  const chances = against(one, other) ?? against(other, one)?.reverse();
  const box = element("odds");
  element("no-odds").hidden = Boolean(chances);
  if (!chances) return box.remove();
  box.querySelectorAll("b").forEach((figure, at) => (figure.textContent = chances[at]));
  box.querySelectorAll("bdi").forEach((label, at) => (label.textContent = [one, other][at].name));
  box.querySelectorAll("p > span")[1].hidden = chances[1] === "0%";
  const [win, , loss] = chances.map((text) => Number(text.replace(/\D/g, "")));
  box.querySelector(".win").setAttribute("width", `${win}%`);
  box.querySelector(".loss").setAttribute("x", `${100 - loss}%`);
}

async function compare(section) {
  const [firstId, typed] = [asked.get("first") ?? "", asked.get("second") ?? ""];
  const pair = [players.find(([id]) => id === firstId), opponentMeant(firstId, typed)];
  if (!pair.every(Boolean)) {
    return location.replace(`${section.dataset.search}?${new URLSearchParams({ first: firstId, q: typed })}`);
  }
  const [one, other] = await Promise.all(pair.map(loadContender));
  document.title = document.title.replace("Head to head", () => `${one.name} v ${other.name}`);
  section.querySelectorAll("h1 > span").forEach((heading, at) => (heading.innerHTML = [one, other][at].heading));
  section.querySelector("input[name=first]").value = one.id;
  showMeetings(one, other);
  showOdds(one, other);
  section.hidden = false;
}

document.querySelectorAll("#found").forEach(search);
document.querySelectorAll("#versus").forEach(compare);
