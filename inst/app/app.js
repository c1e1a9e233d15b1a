// An element with `data-sends` tells the server of a click or a new value: see sends() in R.
function send(event, value) {
  const sender = event.target.closest("[data-sends]");
  if (sender) {
    const message = { key: sender.dataset.key, value: value };
    Shiny.setInputValue(sender.dataset.sends, message, { priority: "event" });
  }
}

document.addEventListener("click", (event) => {
  if (event.target.matches("button[data-sends]")) {
    // A field that is still being typed in reports late, so it is asked first.
    $("input[type=text].shiny-bound-input, input[type=number].shiny-bound-input").trigger("change");
    setTimeout(() => send(event, null));
  }
});

document.addEventListener("input", (event) => {
  const field = event.target;
  if (field.type === "checkbox") {
    send(event, field.checked);
  } else if (field.closest(".lever")) {
    // A slider and its number show one value.
    for (const twin of field.closest(".lever").querySelectorAll("input")) {
      if (twin !== field) twin.value = field.value;
    }
    send(event, field.tagName === "SELECT" ? field.value : field.valueAsNumber);
  }
}, true);

// Shiny tells of a file that is dropped on its field through jQuery alone.
$(document).on("change", "input[type=file]", (event) => {
  if (event.target.files.length > 0) send(event, event.target.files[0].size);
});

Shiny.addCustomMessageHandler("selfx-fetch", (id) => document.getElementById(id).click());

// A button that leads to another step is hidden with its page, so the keyboard goes on from the tab.
$(document).on("shown.bs.tab", (event) => event.target.focus());
