import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { call, loadHistory } from "./api.js";
import { Layout } from "./Layout.jsx";
import { has } from "./variants.js";
import { words } from "./words.js";
import "./style.css";

/** Shows a chat, once the user is signed in and the saved messages are there. */
export async function mount(Chat) {
  const root = createRoot(container());
  if (has("login") && !(await call("GET", "/api/me")).signedIn) {
    root.render(<button onClick={signIn}>{words.signIn}</button>);
    return;
  }
  const history = await loadHistory();
  root.render(
    <StrictMode>
      <Layout>
        <Chat history={history} />
      </Layout>
    </StrictMode>,
  );
}

function container() {
  const host = document.getElementById("root");
  if (!has("shadow") && !has("closed-shadow")) return host;
  const shadow = host.attachShadow({ mode: has("shadow") ? "open" : "closed" });
  shadow.append(document.querySelector("link[rel=stylesheet]").cloneNode());
  return shadow.appendChild(document.createElement("div"));
}

async function signIn() {
  const { token } = await call("POST", "/api/login", {});
  localStorage.setItem("token", token);
  location.reload();
}
