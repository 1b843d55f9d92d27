import { useLayoutEffect, useRef } from "preact/hooks";

/** Calls `measure` after each render, and when the window's width changes. */
export function useMeasure(measure: () => void): void {
  const latest = useRef(measure);
  latest.current = measure;
  useLayoutEffect(measure);
  useLayoutEffect(() => {
    const onResize = (): void => latest.current();
    addEventListener("resize", onResize);
    return () => removeEventListener("resize", onResize);
  }, []);
}

/** `plain` leaves out plots, `brief` also the columns that do not decide, and `stacked` lets labelled cells wrap. */
export type Layout = "full" | "plain" | "brief" | "stacked";

/** Gives a table the first layout in which it fits, so that none scrolls sideways or clips a number. */
export function fitTable(frame: HTMLElement, layouts: readonly Layout[]): void {
  const table = frame.querySelector("table")!;
  for (const layout of layouts) {
    frame.dataset.layout = layout;
    if (table.scrollWidth <= frame.offsetWidth + 1) break;
  }
  frame.style.setProperty("--head-height", `${table.tHead!.offsetHeight}px`);
}
