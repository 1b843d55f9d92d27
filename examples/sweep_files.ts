import config from "./config.json" with { type: "text" };
import matrix from "./sweep/github-matrix.yml" with { type: "text" };
import ollama from "./sweep/ollama.yaml" with { type: "text" };
import openrouter from "./sweep/openrouter.yaml" with { type: "text" };
import plain from "./sweep/plain.questions.json" with { type: "text" };
import tricky from "./sweep/tricky.questions.yaml" with { type: "text" };

/** The getting-started sweep by path, embedded in the program. */
export const SWEEP_FILES: Readonly<Record<string, string>> = {
  "config.json": config,
  "sweep/plain.questions.json": plain,
  "sweep/tricky.questions.yaml": tricky,
  "sweep/openrouter.yaml": openrouter,
  "sweep/ollama.yaml": ollama,
  "sweep/github-matrix.yml": matrix,
  ".gitignore": ".env\n*.local.json\nresults/\n",
};
