import { CopilotChat, CopilotPopup, useDefaultRenderTool, useInterrupt } from "@copilotkit/react-core/v2";
import { has } from "../shared/variants.js";

export function Chat() {
  useDefaultRenderTool();
  useInterrupt({ render: (props) => <Approval {...props} /> });
  return (
    <main style={{ height: "95vh" }}>{has("popup") ? <CopilotPopup defaultOpen={false} /> : <CopilotChat />}</main>
  );
}

function Approval({ interrupts, resolve, cancel }) {
  return interrupts.map(({ id, message }) => (
    <section key={id}>
      <p>{message}</p>
      <button onClick={() => resolve({ approved: true }, id)}>Approve</button>
      <button onClick={() => cancel(id)}>Reject</button>
    </section>
  ));
}
