import type { ComponentChildren, VNode } from "preact";
import { Status } from "./basics.tsx";

interface GateCardProps {
  name: string;
  value: string;
  rule: string;
  passed: boolean;
  children?: ComponentChildren;
}

export function GateCard({ name, value, rule, passed, children }: GateCardProps): VNode {
  return (
    <li class={`gate ${passed ? "good" : "bad"}`}>
      <p class="gate-name">
        <b>{name}</b> <Status passed={passed} />
      </p>
      <p class="gate-value">
        <b>{value}</b> <span class="muted">{rule}</span>
      </p>
      {children}
    </li>
  );
}
