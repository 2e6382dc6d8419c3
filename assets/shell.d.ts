// The types of what the scripts in this folder share. Browsers never load this file.

/** A background job, as `JobSummary` in dashboard/web/shell.py. */
interface Job {
  id: number;
  kind:
    | "analysis"
    | "preview"
    | "import"
    | "taking_back"
    | "scoring"
    | "comparing"
    | "trial"
    | "training"
    | "backup"
    | "take_back_preview"
    | "batch_preview"
    | "batch"
    | "report";
  name: string;
  state: "waiting" | "running" | "done" | "failed" | "cancelled";
  finished: boolean;
  stage: string;
  done: number;
  total: number;
  error: string;
}

/** Why the red banner was raised. */
interface Failure {
  kind: "refused" | "failed" | "signed-out";
  message: string;
}

/** What the shell offers a page's script, once every script has loaded. */
interface Shell {
  /** Shows the page at an address, without a reload. */
  go(address: string | URL): void;
  /** Has the server draw the current address again. */
  redraw(): void;
  /** Changes the address, and leaves the page as it is. */
  setAddress(address: string | URL, how?: { push?: boolean }): void;
  /** Returns a signal that aborts when the page is left or drawn again. Ask for it on mounting. */
  pageSignal(): AbortSignal;
  /** Posts JSON and returns the answer. On a failure it raises the alarm, and returns undefined. */
  post(path: string, body: unknown, how?: { quiet?: boolean }): Promise<any>;
  /** Posts for a whole figure and saves it as SVG, between two `times` if they are given. */
  saveFigure(path: string, request: object, name: string, times?: number[] | null): Promise<void>;
  /** Raises the red banner. */
  alarm(message: string): void;
  /** Takes the red banner down. */
  clearAlarm(): void;
  /** Shows a passing message about an action that worked. */
  say(message: string): void;
  /** Says that the sign-in has ended, unless the banner already does. */
  signedOut(): void;
  /** Drops the second half of a double click on `controls`, whatever is under it by then. */
  dropSecondClicks(controls: string, signal?: AbortSignal): void;
  /** Looks for a job that has just been started. */
  watchJobs(): void;
  /** Is called by Dash's renderer after each callback. */
  callbackResolved(
    callback: { outputs: { id: unknown }[]; clientside_function?: unknown },
    result: { error?: unknown },
  ): void;
}

interface WindowEventMap {
  "cyclescope:failed": CustomEvent<Failure>;
  "cyclescope:job-finished": CustomEvent<Job>;
}

declare var cyclescope: Shell;
declare var dash_clientside: {
  set_props(id: string | object, props: object): void;
  no_update: object;
  [namespace: string]: any;
};
declare var dashAgGridComponentFunctions: Record<string, unknown>;
declare var dashAgGridFunctions: Record<string, unknown>;
declare var dash_ag_grid: { getApi(id: string): { getDataAsCsv(options: object): string } };
declare var React: { createElement(tag: string, props: object, ...children: unknown[]): unknown };
declare var Plotly: any;
