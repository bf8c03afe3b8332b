// Ticking pairs in the queue, and the bar of what can be done with them.

const list = document.getElementById("pairs");
const bar = list?.querySelector(".bulk");

function boxesIn(part) {
  return [...part.querySelectorAll("[name=pairs]")];
}

function showTicked() {
  const ticked = boxesIn(list).filter((box) => box.checked);
  bar.hidden = !ticked.length;
  bar.querySelector("[data-ticked]").textContent = `${ticked.length} ticked`;
  for (const step of bar.querySelectorAll("[data-for]")) {
    step.hidden = !ticked.some((box) => step.dataset.for.split(" ").includes(box.dataset.state));
  }
  for (const all of list.querySelectorAll("[data-ticks]")) {
    const boxes = boxesIn(all.closest(all.dataset.ticks));
    all.checked = boxes.every((box) => box.checked);
    all.indeterminate = !all.checked && boxes.some((box) => box.checked);
  }
}

if (bar) {
  list.addEventListener("change", ({ target }) => {
    const part = target.dataset.ticks && target.closest(target.dataset.ticks);
    if (part) boxesIn(part).forEach((box) => (box.checked = target.checked));
    showTicked();
  });
  window.addEventListener("pageshow", showTicked); // a browser may restore the ticks
}

// Leave blank boxes out of the address, which people bookmark and share.
document.querySelector(".filters")?.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
});
