// An OpenClaw plugin: the reply of an isolated automation passes through `forum-audit gate`. Chats are left alone.
import { execFile } from "node:child_process";
import { promisify } from "node:util";

// An announcement does not say which job it is from, so it is known by the reply that a running job has just given.
// OpenClaw loads a plugin more than once, and the copies must share this.
const running = (globalThis[Symbol.for("forum-audit-gate")] ??= new Map());

function follow({ action, jobId, job }) {
  if (action === "started") running.set(jobId, { source: job?.name ?? jobId });
  if (action === "finished") running.delete(jobId);
}

async function remember({ assistantTexts }, { sessionKey }) {
  const run = running.get(/(?:^|:)cron:([^:]+)/.exec(sessionKey ?? "")?.[1]);
  if (!run) return;
  run.reply = assistantTexts.at(-1)?.trim();
  if (run.reply === "NO_REPLY") await gate(run); // it is never announced, but shows that the job is alive and well
}

// OpenClaw sends the message unchanged if this returns nothing, throws, or takes 15 s.
async function sending({ content }) {
  const card = content?.replace(/\nInspect: \S+$/, "").trim();
  const run = card && [...running.values()].find(({ reply }) => reply === card);
  if (!run) return;
  const { send, reason } = await gate(run);
  if (!send) return { cancel: true, cancelReason: reason };
}

async function gate(run) {
  const command = process.env.FORUM_AUDIT_COMMAND ?? "forum-audit";
  const call = promisify(execFile)(command, ["gate", `--source=${run.source}`, "--timeout=12", "--json"]);
  call.child.stdin.on("error", () => {}).end(run.reply);
  run.reply = undefined; // asked twice, the gate would call it a repeat
  return JSON.parse((await call).stdout);
}

function register(api) {
  api.on("cron_changed", follow);
  api.on("llm_output", remember);
  api.on("message_sending", sending);
}

export default { id: "forum-audit-gate", name: "forum-audit gate", register };
