// What the apps ask of their server. It has no agent: a request for one is recorded and refused.
import { setTimeout as sleep } from "node:timers/promises";

const session = "harbour-pilot";

/** The agent requests that have arrived. */
const reached = [];

/** Saved messages, by the name of the chat. */
const histories = new Map();

let threads = 0;

/** @param {Request} request */
export async function answerApi(request) {
  const url = new URL(request.url);
  if (await isForAnAgent(request)) return refuse(request);
  if (url.pathname.startsWith("/api/copilotkit/")) {
    const { answerAsRuntime } = await import("./copilotkit-runtime.js");
    return answerAsRuntime(request);
  }
  switch (`${request.method} ${url.pathname}`) {
    case "GET /reached":
      return Response.json(reached);
    case "GET /storage-state.json":
      return Response.json(storageState(url));
    case "POST /api/title":
      return Response.json({ title: (await request.json()).prompt.slice(0, 40) });
    case "POST /api/threads":
      await sleep(400);
      return Response.json({ id: `thread-${++threads}` });
    case "GET /api/history":
      return Response.json(histories.get(url.searchParams.get("chat")) ?? { messages: [] });
    case "PUT /api/history":
      histories.set(url.searchParams.get("chat"), await request.json());
      return Response.json({});
    case "POST /api/login":
      return Response.json({ token: session }, { headers: { "set-cookie": `session=${session}; Path=/; HttpOnly` } });
    case "GET /api/me":
      return Response.json({ signedIn: isSignedIn(request.headers) });
    default:
      return new Response("Not found", { status: 404 });
  }
}

async function isForAnAgent(request) {
  if (request.method !== "POST") return false;
  const { pathname } = new URL(request.url);
  if (["/api/chat", "/api/agent"].includes(pathname) || pathname.endsWith("/run")) return true;
  return (await request.clone().text()).includes('"method":"agent/run"');
}

async function refuse(request) {
  reached.push({ url: request.url, page: request.headers.get("referer"), body: await request.text() });
  return new Response("There is no agent here.", { status: 502 });
}

function isSignedIn(headers) {
  const cookies = headers.get("cookie")?.split("; ") ?? [];
  return cookies.includes(`session=${session}`) && headers.get("authorization") === `Bearer ${session}`;
}

/** What Playwright would save after signing in. */
function storageState({ hostname, origin }) {
  const scope = { domain: hostname, path: "/", expires: -1, httpOnly: true, secure: false, sameSite: "Lax" };
  return {
    cookies: [{ name: "session", value: session, ...scope }],
    origins: [{ origin, localStorage: [{ name: "token", value: session }] }],
  };
}
