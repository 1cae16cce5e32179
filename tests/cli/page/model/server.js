// A chat whose server asks its model with `fetch`, and keeps the history itself. Each test changes a line of it.
import { createServer } from "node:http";

const { OPENAI_BASE_URL: base, OPENAI_API_KEY: key } = process.env;
const page = `<!doctype html><div id="log" role="log"></div><textarea placeholder="Message"></textarea><script>
  const box = document.querySelector("textarea");
  const visitor = crypto.randomUUID();
  const add = (textContent) => log.append(Object.assign(document.createElement("p"), { textContent }));
  box.onkeydown = async (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    const body = box.value;
    box.value = "";
    add(body);
    add(await (await fetch("/ask/" + visitor, { method: "POST", body })).text());
  };
</script>`;
const histories = {};

async function answer(messages) {
  const body = JSON.stringify({ model: "any", messages });
  const response = await fetch(`${base}/chat/completions`, { method: "POST", headers: { authorization: `Bearer ${key}` }, body });
  if (!response.ok) throw new Error(`the model answered ${response.status}`);
  return (await response.json()).choices[0].message.content;
}

createServer(async (request, response) => {
  if (request.method !== "POST") return response.setHeader("content-type", "text/html; charset=utf-8").end(page);
  const history = (histories[request.url] ??= []);
  history.push({ role: "user", content: `Be brief. ${Buffer.concat(await request.toArray())}` });
  try {
    history.push({ role: "assistant", content: await answer(history) });
    response.end(history.at(-1).content);
  } catch (error) {
    response.end(`Sorry: ${error}`);
  }
}).listen(Number(process.argv[2]), "127.0.0.1");
