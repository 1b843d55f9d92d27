import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

const CELL = "tbody button";

/** Makes the buttons of the table inside it one stop for Tab, between which the arrow keys move. */
export function GridKeys({ children }: { children: ComponentChildren }): VNode {
  const grid = useRef<HTMLDivElement>(null);
  const stops = (): NodeListOf<HTMLElement> => grid.current!.querySelectorAll(`${CELL}[tabindex="0"]`);
  // The table turns its own pages, so the stop may go at any time.
  useLayoutEffect(() => {
    const keepOneStop = (): void => {
      if (stops().length === 0) grid.current!.querySelector(CELL)?.setAttribute("tabindex", "0");
    };
    const observer = new MutationObserver(keepOneStop);
    observer.observe(grid.current!, { childList: true, subtree: true });
    keepOneStop();
    return () => observer.disconnect();
  }, []);
  const onFocusIn = (event: FocusEvent): void => {
    const target = event.target as HTMLElement;
    if (!target.matches(CELL)) return;
    for (const stop of stops()) stop.tabIndex = -1;
    target.tabIndex = 0;
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const target = event.target as HTMLElement;
    const ahead = target.matches(CELL) && !event.altKey ? cellsAhead(target.closest("td")!, event.key) : undefined;
    if (!ahead) return;
    event.preventDefault();
    ahead.map((cell) => cell.querySelector("button")).find(Boolean)?.focus();
  };
  return <div class="grid stack" ref={grid} onFocusIn={onFocusIn} onKeyDown={onKeyDown}>{children}</div>;
}

/** The cells in a key's direction, nearest first. Some have no button, as their model was not run. */
function cellsAhead(cell: HTMLTableCellElement, key: string): Element[] | undefined {
  const row = cell.parentElement as HTMLTableRowElement;
  const across = [...row.cells];
  const down = [...(row.parentElement as HTMLTableSectionElement).rows].map(({ cells }) => cells[cell.cellIndex]);
  const after = (cells: Element[]): Element[] => cells.slice(cells.indexOf(cell) + 1);
  const directions: Record<string, Element[]> = {
    ArrowRight: after(across),
    ArrowLeft: after(across.toReversed()),
    ArrowDown: after(down),
    ArrowUp: after(down.toReversed()),
    Home: across,
    End: across.toReversed(),
  };
  return directions[key];
}
