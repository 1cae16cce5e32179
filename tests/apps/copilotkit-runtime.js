// CopilotKit's real runtime. It takes seconds to load, so it is imported when first asked for.
process.env.COPILOTKIT_TELEMETRY_DISABLED = "true";
const { CopilotRuntime, createCopilotRuntimeHandler } = await import("@copilotkit/runtime/v2");
const { HttpAgent } = await import("@ag-ui/client");

/** @param {Request} request */
export function answerAsRuntime(request) {
  const url = new URL(request.url);
  const routes = url.pathname.split("/")[3];
  const agent = new HttpAgent({ url: `http://127.0.0.1:${url.port}/api/agent` });
  const runtime = new CopilotRuntime({ agents: { default: agent } });
  return createCopilotRuntimeHandler({ runtime, basePath: `/api/copilotkit/${routes}`, mode: `${routes}-route` })(request);
}
