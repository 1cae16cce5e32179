import { CopilotChat, CopilotPopup, useAgent, useCopilotKit, useDefaultRenderTool, useInterrupt } from "@copilotkit/react-core/v2";
import { has } from "../shared/variants.js";

export function Chat() {
  useDefaultRenderTool();
  useInterrupt({ render: (props) => <Approval {...props} /> });
  return (
    <main style={{ height: "95vh" }}>{has("popup") ? <CopilotPopup defaultOpen={false} /> : has("controls") ? <ChatWithControls /> : <CopilotChat />}</main>
  );
}

function ChatWithControls() {
  const { agent } = useAgent();
  const { copilotkit } = useCopilotKit();
  function onRegenerate({ id }) {
    const answer = agent.messages.findIndex((it) => it.id === id);
    const prompt = agent.messages.findLastIndex((it, index) => index < answer && it.role === "user");
    agent.setMessages(agent.messages.slice(0, prompt + 1));
    copilotkit.runAgent({ agent });
  }
  return <CopilotChat attachments={{ enabled: true }} messageView={{ assistantMessage: { onRegenerate } }} />;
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
