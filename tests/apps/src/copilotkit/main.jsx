import { HttpAgent } from "@ag-ui/client";
import { CopilotKit, CopilotKitProvider } from "@copilotkit/react-core/v2";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { has } from "../shared/variants.js";
import { Chat } from "./Chat.jsx";
import "@copilotkit/react-core/v2/styles.css";

const Provider = has("banner") ? CopilotKit : CopilotKitProvider;

function connection() {
  if (!has("runtime") && !has("real-runtime")) {
    return { agents__unsafe_dev_only: { default: new HttpAgent({ url: "/api/agent" }) } };
  }
  const base = has("real-runtime") ? "/api/copilotkit" : "/api/absent";
  if (has("single-route")) return { runtimeUrl: `${base}/single`, useSingleEndpoint: true };
  return { runtimeUrl: `${base}/multi` };
}

createRoot(document.getElementById("root")).render(
  <StrictMode>
    <Provider {...connection()} enableInspector={false}>
      <Chat />
    </Provider>
  </StrictMode>,
);
