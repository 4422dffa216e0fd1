// The confusion matrix of the mistakes browser: a table with one button in each cell.
function render({ model, el }) {
  const counts = model.get("counts");
  const [trueLabel, predictedLabel] = model.get("labels");
  const table = el.appendChild(document.createElement("table"));
  table.className = "mnist-matrix";
  table.createCaption().textContent = `↓ ${trueLabel}, → ${predictedLabel}`;
  const heading = (row, text) => {
    row.appendChild(document.createElement("th")).textContent = text;
  };
  const top = table.insertRow();
  ["", ...counts.keys()].forEach((text) => heading(top, text));

  counts.forEach((line, truth) => {
    const row = table.insertRow();
    heading(row, truth);
    line.forEach((count, predicted) => {
      const button = row.insertCell().appendChild(document.createElement("button"));
      button.textContent = count;
      button.dataset.cell = [truth, predicted];
      button.title = `${trueLabel} ${truth}, ${predictedLabel} ${predicted}`;
      button.classList.toggle("mistake", count > 0 && truth !== predicted);
      button.onclick = () => {
        model.set("value", [truth, predicted]);
        model.save_changes();
      };
    });
  });

  const mark = () => {
    for (const button of table.querySelectorAll("button")) {
      button.setAttribute("aria-pressed", button.dataset.cell === String(model.get("value")));
    }
  };
  model.on("change:value", mark);
  mark();
}

export default { render };
