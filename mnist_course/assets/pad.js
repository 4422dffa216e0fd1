// The drawing pad. Pointer events cover mouse, pen and touch. `value` is the drawing as a PNG data URL.
function render({ model, el }) {
  const canvas = el.appendChild(document.createElement("canvas"));
  canvas.className = "mnist-pad";
  canvas.width = canvas.height = 240;
  canvas.setAttribute("aria-label", model.get("label"));
  const pen = canvas.getContext("2d");
  Object.assign(pen, { lineWidth: 12, lineCap: "round", lineJoin: "round", fillStyle: "white" });
  const clear = () => pen.fillRect(0, 0, canvas.width, canvas.height);
  clear();
  // After a reload the kernel still has the drawing, and its answer.
  const saved = new Image();
  saved.onload = () => model.get("value") && pen.drawImage(saved, 0, 0);
  if (model.get("value")) saved.src = model.get("value");

  let pointer = null; // the one that is drawing; a second finger is ignored
  let last = null;
  const position = (event) => [
    (event.offsetX * canvas.width) / canvas.clientWidth,
    (event.offsetY * canvas.height) / canvas.clientHeight,
  ];
  canvas.onpointerdown = (event) => {
    if (pointer !== null || event.button !== 0) return;
    event.preventDefault();
    getSelection().removeAllRanges(); // or the browser drags the selection, and cancels the stroke
    canvas.setPointerCapture((pointer = event.pointerId));
    last = position(event);
    canvas.onpointermove(event); // a tap is a dot
  };
  canvas.onpointermove = (event) => {
    if (event.pointerId !== pointer) return;
    pen.beginPath();
    pen.moveTo(...last);
    last = position(event);
    pen.lineTo(last[0] + 0.01, last[1]); // a line of no length would be left out
    pen.stroke();
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (event.pointerId !== pointer) return;
    pointer = null;
    model.set("value", canvas.toDataURL("image/png"));
    model.save_changes();
  };
  canvas.ondragstart = (event) => event.preventDefault();
  model.on("change:value", () => model.get("value") || clear());
}

export default { render };
