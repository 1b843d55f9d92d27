import assert from "node:assert/strict";

/** Options that make a fast-check property seeded and quick. */
export const SEEDED = { seed: 20270102, numRuns: 300 };

export function assertClose(actual, expected, tolerance = 1e-9, label = "value") {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${label}: ${actual} is not within ${tolerance} of ${expected}`);
}

/** Asserts that `action` throws an InputError whose message matches every pattern. */
export async function assertInputError(action, ...patterns) {
  await assert.rejects(async () => await action(), (error) => {
    assert.equal(error.name, "InputError", error.stack);
    for (const pattern of patterns) assert.match(error.message, pattern);
    return true;
  });
}
