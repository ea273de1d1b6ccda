for (const form of document.querySelectorAll("form.filters")) {
  form.onchange = ({ target }) => {
    // A segment belongs to its dimension.
    if (target.name === "dimension" && form.elements.segment) form.elements.segment.value = "";
    form.submit();
  };
}

for (const form of document.querySelectorAll("form[data-post]")) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    const status = form.querySelector("[role=status]");
    event.submitter.disabled = true;
    try {
      status.textContent = (await post(form.dataset.post, {})).message;
      if ("reload" in form.dataset) location.reload();
    } catch (error) {
      status.textContent = error.message;
    }
    event.submitter.disabled = false;
  };
}

if (byId("measuring")) setTimeout(() => location.reload(), 2000);
