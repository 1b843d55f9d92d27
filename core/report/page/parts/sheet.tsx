import type { ComponentChildren, RenderableProps, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { putReportBehind } from "../history.ts";

interface SheetProps {
  /** Says which item this is, and stays in view. */
  caption: string;
  title: string;
  actions: ComponentChildren;
}

/** The item that the address names, over the page. Closing it and going back are the same thing. */
export function Sheet({ caption, title, actions, children }: RenderableProps<SheetProps>): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current!;
    const goBack = (): void => history.back();
    element.addEventListener("close", goBack);
    element.showModal();
    return () => {
      element.removeEventListener("close", goBack);
      // Unlike removing it, this gives the focus back.
      element.close();
    };
  }, []);
  useLayoutEffect(() => {
    putReportBehind();
    // Closing one item can go back to another, when its address was typed over that one's.
    if (!dialog.current!.open) dialog.current!.showModal();
  });
  return (
    <dialog ref={dialog} aria-labelledby="sheet-title" {...{ closedby: "any" }}>
      <div class="sheet-head">
        <p class="muted">{caption}</p>
        {actions}
        <button type="button" class="button" onClick={() => dialog.current!.close()}>Close</button>
      </div>
      <div class="stack">
        <h2 id="sheet-title" class="prose" dir="auto">{title}</h2>
        {children}
      </div>
    </dialog>
  );
}
