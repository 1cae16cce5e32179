import { useEffect, useState } from "react";
import { has } from "./variants.js";
import { words } from "./words.js";

export function Layout({ children }) {
  return (
    <div className="layout">
      <aside>
        <h1>{words.heading}</h1>
        {has("clock") && <Clock />}
        {has("title") && <Title />}
        {has("search") && <input type="text" placeholder={words.search} />}
      </aside>
      <main>{children}</main>
    </div>
  );
}

function Clock() {
  const [now, setNow] = useState(() => new Date());
  useEffect(() => {
    const timer = setInterval(() => setNow(new Date()), 100);
    return () => clearInterval(timer);
  }, []);
  return <time>{now.toISOString().slice(11, 21)}</time>;
}

function Title() {
  const [title, setTitle] = useState(words.untitled);
  useEffect(() => {
    const show = (event) => setTitle(event.detail);
    addEventListener("title", show);
    return () => removeEventListener("title", show);
  }, []);
  return <nav>{title}</nav>;
}
