export const EXIT = { pass: 0, fail: 1, error: 2 } as const;

export type ExitCode = typeof EXIT[keyof typeof EXIT];
