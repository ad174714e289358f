// A doubt or an error in words, with each way out that it names as a button.

const DOUBTS = {
  skipped_file: "Go on without that file",
  mispaired_repetitions: "Accept the runs as they are paired",
  mixed_sources: "Pool them all the same",
};
const FLAGS = {
  repair: "Repair",
  running: "The jobs are still running",
  ignore_errors: "Skip what cannot be read",
};

export function button(label, act) {
  const made = element("button", { type: "button" }, label);
  made.addEventListener("click", act);
  return made;
}

// `retry` takes the options that the reader has chosen.
export function showProblem(message, options, retry) {
  const ways = [];
  for (const [name, label] of Object.entries(FLAGS)) {
    if (message.includes(`${name} := true`) && !options[name]) ways.push([label, { [name]: true }]);
  }
  for (const [doubt, label] of Object.entries(DOUBTS)) {
    if (message.includes(`['${doubt}']`)) ways.push([label, { accept: [...(options.accept ?? []), doubt] }]);
  }
  const buttons = ways.map(([label, more]) => button(label, () => retry({ ...options, ...more })));
  if (message.includes("dead := ")) buttons.push(deadRepetitions(options, retry));
  document.getElementById("problem").replaceChildren(warning(message), element("div", { class: "buttons" }, ...buttons));
}

// Only the job's log tells which they are, so the reader types them.
function deadRepetitions(options, retry) {
  const input = element("input", { required: "", placeholder: "R3:2", size: 12, value: options.dead ?? "" });
  const form = element("form", {}, element("label", {}, "Repetitions that died ", input), " ", element("button", {}, "Leave them out"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    retry({ ...options, dead: input.value });
  });
  return form;
}
