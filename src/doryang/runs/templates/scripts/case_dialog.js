const dialog = byId("case");

/** Show a case. `neighbours` holds its place in the list and the rows before and after it. */
function showCase(row, neighbours, step) {
  const button = (id, sign, title, action) =>
    element("button.icon", { id, title, ariaLabel: title, disabled: !action, onclick: action }, sign);
  const toward = (other) => (other === undefined ? null : () => step(other));
  const focused = dialog.contains(document.activeElement) && document.activeElement.id;
  const body = element("div.case-body", {});
  fill(dialog,
    element("header", {},
      element("h2", { id: "case-title", dir: "auto" }, index.ids[row]),
      segmentOf(row) && tag(segmentOf(row)),
      element("span.muted.place", {}, neighbours.place),
      button("previous", "←", "Previous case (←)", toward(neighbours.previous)),
      button("next", "→", "Next case (→)", toward(neighbours.next)),
      button("close", "✕", "Close (Esc)", () => dialog.close())),
    body);
  drawCase(body, row, 0);
  if (!dialog.open) dialog.showModal();
  const again = focused && byId(focused);
  (again && !again.disabled ? again : body.firstChild).focus();
}

dialog.onclick = (event) => event.target === dialog && dialog.close();
dialog.onkeydown = (event) => {
  const button = { ArrowLeft: "previous", ArrowRight: "next" }[event.key];
  if (button && !(event.altKey || event.metaKey || event.ctrlKey || event.shiftKey)) byId(button).click();
};
