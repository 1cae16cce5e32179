// A stand-in for the contracts package, which is not on npm, built from its documented behaviour.

export * from "./order.js";
export * from "./validators.js";

const ENDINGS = new Map(["completed", "failed", "canceled"].map((status) => [`turn.${status}`, status]));

export const normalizeRuntimeStatusValue = (status) => status?.trim().toLowerCase() || undefined;
export const normalizeRuntimeTurnTerminalEventClass = (name) => (ENDINGS.has(name) ? name : undefined);
export const runtimeStatusForTerminalEventClass = (name) => ENDINGS.get(name);
export const runtimeTurnTerminalProjectionFromStatus = (status) =>
  ENDINGS.has(`turn.${status}`) ? { kind: status, eventClass: `turn.${status}`, status, phase: status } : undefined;
