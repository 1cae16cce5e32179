import { CopilotChat, CopilotPopup, useDefaultRenderTool, useInterrupt } from "@copilotkit/react-core/v2";
import { has } from "../shared/variants.js";

export function Chat() {
  useDefaultRenderTool();
  useInterrupt({ render: (props) => <Approval {...props} /> });
  return (
    <main style={{ height: "95vh" }}>{has("popup") ? <CopilotPopup defaultOpen={false} /> : <CopilotChat />}</main>
  );
}

function Approval({ interrupt, resolve, cancel }) {
  return (
    <section>
      <p>{interrupt?.message}</p>
      <button onClick={() => resolve({ approved: true })}>Approve</button>
      <button onClick={() => cancel()}>Reject</button>
    </section>
  );
}
