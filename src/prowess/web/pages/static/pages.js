// A convenience only: every page works without it.
"use strict";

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
