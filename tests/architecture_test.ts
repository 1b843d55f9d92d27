import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { ROOT } from "./support/cli.ts";

const MAY_IMPORT = {
  core: ["core", "deno.json"],
  mcp: ["mcp", "harness", "core", "examples"],
  harness: ["harness", "core", "examples"],
  cli: ["cli", "mcp", "harness", "core", "examples"],
};

const sources = new Map(
  Object.keys(MAY_IMPORT).flatMap((layer) =>
    readdirSync(join(ROOT, layer), { recursive: true }).map((name) => `${layer}/${name.replaceAll("\\", "/")}`)
  )
    .filter((file) => /\.tsx?$/.test(file)).map((file) => [file, Deno.readTextFileSync(join(ROOT, file))]),
);

function importsOf(file) {
  return [...(sources.get(file) ?? "").matchAll(/(?:from |import ?\(?)"(\.[^"]+)"/g)].map(([, path]) =>
    posix.join(posix.dirname(file), path)
  );
}

Deno.test("imports point one way", () => {
  assert.ok(importsOf("cli/main.ts").includes("cli/program.ts"));
  const layerOf = (file) => file.split("/")[0];
  const wrong = [...sources.keys()].flatMap((file) =>
    importsOf(file).filter((target) => !MAY_IMPORT[layerOf(file)].includes(layerOf(target))).map((target) =>
      `${file} -> ${target}`
    )
  );
  assert.deepEqual(wrong, []);
});

/** Each folder of core/ imports only from the lines above its own. */
const LAYERS = [
  ["base"],
  ["input"],
  ["stats", "matching", "llm"],
  ["cases"],
  ["trials"],
  ["ranking"],
  ["scorers"],
  ["scores"],
  ["results"],
  ["suite"],
  ["report"],
];

Deno.test("the folders of core have no cycle", () => {
  const folderOf = (file) => /^core\/(\w+)/.exec(file)?.[1];
  const levelOf = (folder) => {
    const level = LAYERS.findIndex((layer) => layer.includes(folder));
    assert.ok(level >= 0, `core/${folder} is in no layer`);
    return level;
  };
  const wrong = [...sources.keys()].filter(folderOf).flatMap((file) =>
    importsOf(file).filter((target) => folderOf(target) && folderOf(target) !== folderOf(file))
      .filter((target) => levelOf(folderOf(target)) >= levelOf(folderOf(file))).map((target) => `${file} -> ${target}`)
  );
  assert.deepEqual(wrong, []);
});

Deno.test("harness has no loose files, and mcp takes no statistics or section's scoring", () => {
  assert.deepEqual([...sources.keys()].filter((file) => /^harness\/[^/]+$/.test(file)), []);
  const scoring = /^core\/(stats\/|results\/.*\/(verdict|scores|aggregate|agreement)\.ts)/;
  const used = [...sources.keys()].filter((file) => file.startsWith("mcp/")).flatMap(importsOf);
  assert.deepEqual(used.filter((target) => scoring.test(target)), []);
});

Deno.test("imports have no cycles", () => {
  const cleared = new Set();
  const walk = (file, trail) => {
    assert.ok(!trail.includes(file), [...trail, file].join(" -> "));
    if (cleared.has(file)) return;
    for (const target of importsOf(file)) walk(target, [...trail, file]);
    cleared.add(file);
  };
  for (const file of sources.keys()) walk(file, []);
});

Deno.test("scoring and statistics touch no file, clock, environment or network", () => {
  const pure = [...sources.keys()].filter((file) =>
    /^core\/(stats|matching|cases|scorers|scores|results\/runs)\/|^core\/ranking\/metrics/.test(file)
  );
  assert.ok(pure.includes("core/stats/paired.ts"));
  assert.deepEqual(
    pure.filter((file) => /\bDeno\.|\bfetch\(|Date\.now|new Date\(\)|Math\.random/.test(sources.get(file))),
    [],
  );
});
