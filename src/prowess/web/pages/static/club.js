// Conveniences for the forms. Every form works without them.
"use strict";

// A tap on a name fills the next empty seat, and the choices of winner take the players' names.
function speedUpResultForm(form) {
  const seats = [...form.querySelectorAll(".seat")];
  const chips = [...form.querySelectorAll("button.chip[value]")];
  const nameOf = (id) => chips.find((chip) => chip.value === id)?.textContent ?? id;
  let start = 0;

  function update() {
    for (const chip of chips) chip.ariaPressed = seats.some((seat) => seat.value === chip.value);
    for (const label of form.querySelectorAll("[data-side]")) {
      const typed = seats.filter((seat) => seat.name === label.dataset.side && seat.value);
      label.textContent = typed.map((seat) => nameOf(seat.value)).join(", ") || label.dataset.unnamed;
    }
  }

  // After a tap on a seat, names are filled in from that seat on.
  seats.forEach((seat, at) => seat.addEventListener("focus", () => (start = at)));
  for (const chip of chips) {
    chip.addEventListener("click", () => {
      const taken = seats.find((seat) => seat.value === chip.value);
      const seat = taken ?? [...seats.slice(start), ...seats].find((seat) => !seat.value);
      if (seat) seat.value = taken ? "" : chip.value;
      update();
    });
  }
  form.querySelector(".clear")?.addEventListener("click", () => {
    for (const seat of seats) seat.value = "";
    start = 0;
    update();
  });
  form.querySelector(".chips")?.removeAttribute("hidden");
  form.addEventListener("input", update);
  addEventListener("pageshow", update);
  update();
}

// Only those who are playing are offered a party, and so are the names typed under "Others".
function offerParties(form) {
  const list = form.querySelector(".parties");
  const blank = form.querySelector("template").content.firstElementChild;

  function update() {
    const typed = form.elements.others.value.split("\n").map((line) => line.trim().replace(/\s+/g, " "));
    const playing = new Set([...new FormData(form).getAll("player"), ...typed.filter(Boolean)]);
    const offered = new Set([...list.children].map((label) => label.dataset.player));
    for (const name of playing) {
      if (offered.has(name)) continue;
      const label = list.appendChild(blank.cloneNode(true));
      label.dataset.player = label.querySelector("bdi").textContent = name;
      label.querySelector("select").name = `party:${name}`;
    }
    for (const label of list.children) {
      label.hidden = label.querySelector("select").disabled = !playing.has(label.dataset.player);
    }
  }

  form.addEventListener("input", update);
  addEventListener("pageshow", update);
  update();
}

// A new ladder starts in the browser's own time zone. Browsers know some zones by older names, which the list has too.
function guessTimeZone(select) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if ([...select.options].some((option) => option.value === zone)) select.value = zone;
}

document.querySelectorAll("select[data-guess]").forEach(guessTimeZone);
document.querySelectorAll("form.result").forEach(speedUpResultForm);
document.querySelectorAll("form.lobby").forEach(offerParties);
document.querySelectorAll("textarea[readonly]").forEach((box) => box.addEventListener("focus", () => box.select()));
