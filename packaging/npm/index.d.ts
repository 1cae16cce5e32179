/** Where a place is. Lines and columns count from 1. */
export interface FilePosition {
  file: string;
  line: number;
  column: number;
}

export interface AgentUiConformanceDiagnostic extends FilePosition {
  /** The category of the rule. */
  code: string;
  /** `auic explain RULE` says what it means. */
  rule: string;
  severity: "error" | "warning" | "expected";
  message: string;
  owner: string | null;
  /** It is the same for all failures that have one origin. */
  cause?: string;
  sourceEventId?: string;
  related?: FilePosition[];
  case?: string;
  notes?: string[];
  help?: string;
  /** How many more of its rule are left out. */
  omitted?: number;
}

/** The result for one scenario or fixture. */
export interface AgentUiConformanceReport {
  fixtureId: string;
  /** It is also false for one that was skipped. */
  passed: boolean;
  diagnostics: AgentUiConformanceDiagnostic[];
  counts: Record<"messages" | "timeline" | "graph" | "actions" | "artifacts" | "evidence", number>;
  /** It stopped after validation, so no assertion was evaluated. */
  failedClosed: boolean;
  spec?: string;
  files: string[];
  skipped?: true;
  skips?: (FilePosition & { needs: string[]; case?: string; usedFile?: true })[];
  /** What the page's protocol could not say of the fixture. */
  leftOut?: string[];
}

interface ProcessOptions {
  /** Where paths start, and where the search for `auic.toml` does. */
  cwd?: string;
  /** Ends auic. */
  signal?: AbortSignal;
}

/** The flags of `auic check`. */
export interface CheckOptions extends ProcessOptions {
  target?: string;
  mock?: "agent" | "model";
  start?: string;
  baseline?: string;
  snapshots?: string;
  filter?: string;
  shard?: `${number}/${number}`;
  from?: string;
  /** Each is `FORMAT=FILE`. */
  report?: string | string[];
  compare?: boolean;
  denyWarnings?: boolean;
  failFast?: boolean;
  headed?: boolean;
  jobs?: number;
  /** In seconds. */
  timeout?: number;
}

/** The flags of `auic serve`. */
export interface ServeOptions extends ProcessOptions {
  /** By default, a free one. */
  port?: number;
  /** In milliseconds. */
  pace?: number;
  /** The ids of the events after which the stream waits. In a scenario, `step-2` ends the second step. */
  hold?: string | string[];
  cut?: string;
  close?: string;
  status?: number;
  tool?: string;
  from?: string;
}

/** The id of the last event that was sent, and whether the stream waits there. */
export interface Position {
  after: string;
  held: boolean;
}

export interface Server {
  url: string;
  /** Has a stream that waits send one more event. */
  step(): Promise<Position>;
  /** Has it go on to its next hold, or to its end. */
  release(): Promise<Position>;
  stop(): Promise<void>;
}

/** Runs `auic check`. It resolves whether or not the checks pass, and rejects if they could not be run. */
export function check(paths?: string | string[], options?: CheckOptions): Promise<AgentUiConformanceReport[]>;

/** Runs `auic serve` on a fixture, or on a scenario as `SPEC#NAME`. */
export function serve(spec: string | string[], options?: ServeOptions): Promise<Server>;
