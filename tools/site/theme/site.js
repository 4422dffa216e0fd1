// A widget's controls choose one of the frames that tools/site/frames.py drew.
for (const form of document.querySelectorAll("form.frames")) {
  const captions = JSON.parse(form.querySelector("script").textContent);
  const [picture, caption] = [form.querySelector("img"), form.querySelector("p")];
  form.addEventListener("input", ({ target }) => {
    const key = [...new FormData(form).values()].join("-");
    picture.src = new URL(`${key}.png`, picture.src);
    caption.innerHTML = captions[key];
    picture.alt = caption.textContent;
    if (target.dataset.labels) {
      target.ariaValueText = target.nextElementSibling.value = JSON.parse(target.dataset.labels)[target.value];
    }
  });
}

// The link to another language keeps the reader's place: a cell has the same id in every edition.
for (const link of document.querySelectorAll("a[hreflang]")) {
  link.addEventListener("click", () => {
    const distance = (cell) => Math.abs(cell.getBoundingClientRect().top);
    const [nearest] = [...document.querySelectorAll(".cell[id]")].sort((a, b) => distance(a) - distance(b));
    const isSameLesson = link.pathname.endsWith(location.pathname.replace(/.*\//, "/"));
    link.hash = nearest && isSameLesson && scrollY > innerHeight / 2 ? nearest.id : "";
  });
}
