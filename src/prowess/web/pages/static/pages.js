// Conveniences only: but for the search of a static site, every page works without them.
"use strict";

function searchStaticSite(body) {
  const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
  const box = document.querySelector(".search input");
  const index = players.map((row) => [folded(row[0]), row]);
  const add = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));

  function show() {
    const wanted = folded(box.value);
    const found = index.filter(([name]) => name.includes(wanted)).slice(0, 100);
    body.replaceChildren();
    for (const [, [name, href, rank, rating, provisional]] of found) {
      const row = body.insertRow();
      add(row, "td", { className: "n rank", textContent: rank });
      add(add(row, "td", { className: "wide name" }), href ? "a" : "span", { href, textContent: name, dir: "auto" });
      const cell = add(row, "td", { className: "n strong", textContent: rating });
      add(cell, "span", { className: "doubt", textContent: provisional ? "?" : "" });
    }
    document.getElementById("nobody").hidden = found.length > 0;
  }

  box.value = new URLSearchParams(location.search).get("q") ?? "";
  box.addEventListener("input", show);
  box.focus();
  show();
}

// The point of a line that is nearest to the pointer gets a dot, and its rating and date.
function readOutChart(line) {
  const words = line.dataset.points.split("|");
  const grain = line.ownerSVGElement.viewBox.baseVal.width;
  const points = line.getAttribute("d").slice(1).split(" ").map((pair) => pair.split(",").map((n) => n / grain));
  const plot = line.closest(".chart > svg");
  const [dot, label] = ["circle", "text"].map((tag) => document.createElementNS(plot.namespaceURI, tag));
  const set = (node, attributes) => Object.entries(attributes).forEach((each) => node.setAttribute(...each));

  plot.onpointerdown = plot.onpointermove = (event) => {
    const box = plot.getBoundingClientRect();
    const gaps = points.map(([x]) => Math.abs(box.left + x * box.width - event.clientX));
    const at = gaps.lastIndexOf(Math.min(...gaps));
    const [x, y] = points[at].map((share) => `${100 * share}%`);
    set(dot, { class: "series-0", cx: x, cy: y, r: 5 });
    set(label, { class: "mark", x, y: -4, "text-anchor": ["start", "middle", "middle", "end", "end"][Math.floor(4 * points[at][0])] });
    label.textContent = words[at];
    plot.append(dot, label);
  };
  plot.onmouseleave = () => [dot, label].forEach((node) => node.remove());
}

document.querySelectorAll("[data-points]").forEach(readOutChart);
if (typeof players !== "undefined") document.querySelectorAll("#found").forEach(searchStaticSite);
