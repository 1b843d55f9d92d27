/** The getting-started sweep by path, embedded in the program. */
export const SWEEP_FILES: Readonly<Record<string, string>> = {};
