// A button that sends a file in pieces, since Jupyter drops the connection at a message of 10 MB.
const PIECE = 1 << 20;

function render({ model, el }) {
  const button = el.appendChild(document.createElement("button"));
  button.className = "jupyter-widgets jupyter-button widget-button";
  button.style.width = "13em";
  button.textContent = model.get("label");
  const input = el.appendChild(document.createElement("input"));
  Object.assign(input, { type: "file", accept: "image/*,.heic" });
  input.style.display = "none"; // some notebooks' style sheets overrule `hidden`
  button.onclick = () => input.click();
  input.onchange = async () => {
    const [file] = input.files;
    if (!file) return;
    const bytes = file.size > model.get("limit") ? new ArrayBuffer(0) : await file.arrayBuffer();
    input.value = ""; // so that the same file can be chosen again
    for (let start = 0; start === 0 || start < bytes.byteLength; start += PIECE) {
      model.send({ start, size: file.size }, undefined, [bytes.slice(start, start + PIECE)]);
    }
  };
}

export default { render };
