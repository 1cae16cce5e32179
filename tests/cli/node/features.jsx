// Lime's view, and beside it one component for each feature. Each shows "ok" once its feature has worked.

import { AgentUiProjectionView as Lime } from "@limecloud/agent-runtime-ui";
import { Suspense, lazy, useEffect, useRef, useState } from "react";
import { createPortal } from "react-dom";

import classes from "./a.module.css";
import styles from "./a.module.css?inline";
import text from "./ok.txt?raw";

const Late = lazy(() => import("./late"));
const AlsoLate = lazy(() => import("./later"));

const keptHost = document.body.appendChild(document.createElement("div"));
keptHost.id = "kept-host";

/** Each is run once after mounting, with a function that takes the text to show. */
const EFFECTS = {
  signal(show) {
    const controller = new AbortController();
    let heard = 0;
    document.addEventListener("ping", () => (heard += 1), { signal: controller.signal });
    document.dispatchEvent(new Event("ping"));
    controller.abort();
    document.dispatchEvent(new Event("ping"));
    show(heard === 1 && "ok");
  },
  "bare-listener"(show) {
    addEventListener("ping", () => show("ok"), { once: true });
    dispatchEvent(new Event("ping"));
  },
  "event-target"(show) {
    const bus = new (class extends EventTarget {})();
    bus.addEventListener("say", (event) => show(event.detail));
    bus.dispatchEvent(new CustomEvent("say", { detail: "ok" }));
  },
  "imported-in-effect"(show) {
    import("./last.js").then((module) => show(module.default));
  },
  interval(show) {
    const clocks = [() => performance.now(), () => window.performance.now(), () => Date.now(), () => +new Date()];
    const starts = clocks.map((now) => now());
    let ticks = 0;
    const handle = window.setInterval(() => {
      ticks += 1;
      if (ticks === 3) window.clearInterval(handle);
      show(ticks === 3 && clocks.every((now, index) => now() - starts[index] > 2900) && "ok");
    }, 1000);
  },
  frames(show) {
    const start = performance.now();
    const step = () => (performance.now() - start > 4000 ? show("ok") : requestAnimationFrame(step));
    step();
  },
  "no-layout"(show) {
    new ResizeObserver(show).observe(document.body);
    new IntersectionObserver(show).observe(document.body);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show);
    document.body.scrollIntoView();
    document.createElement("dialog").showModal();
    requestIdleCallback(() => navigator.clipboard.writeText("").then(() => show("ok")));
  },
};

function Effect({ id }) {
  const [shown, show] = useState();
  useEffect(() => EFFECTS[id](show), [id]);
  return <i id={id}>{shown}</i>;
}

/** Its one interval must still run at a later render. */
function Follower({ value }) {
  const latest = useRef();
  latest.current = value;
  const [followed, follow] = useState();
  useEffect(() => {
    const handle = setInterval(() => follow(latest.current), 500);
    return () => clearInterval(handle);
  }, []);
  return <i id="follows-the-state">{followed === value && "ok"}</i>;
}

export function AgentUiProjectionView(props) {
  return (
    <>
      <Lime {...props} />
      {Object.keys(EFFECTS).map((id) => (
        <Effect key={id} id={id} />
      ))}
      <Follower value={props.state.timeline.length} />
      <i id="lazy">
        <Suspense fallback="loading">
          <Late />
        </Suspense>
      </i>
      <i id="lazy-with-no-boundary">
        <AlsoLate />
      </i>
      <i id="assets" className={classes.card}>
        {styles.trim() + text}
      </i>
      {createPortal(<i id="portal">ok</i>, document.body)}
      {createPortal(<i>ok</i>, keptHost)}
      <div id="nesting">
        <p>
          <div>ok</div>
        </p>
        <table>
          <tr>
            <td>ok</td>
          </tr>
        </table>
      </div>
      <svg viewBox="0 0 1 1">
        <foreignObject>ok</foreignObject>
      </svg>
    </>
  );
}
