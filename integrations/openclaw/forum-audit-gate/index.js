// An OpenClaw plugin: what an isolated automation sends passes through `forum-audit gate`. Chats are left alone.
import { execFile } from "node:child_process";
import { promisify } from "node:util";

// OpenClaw sends the message unchanged if this returns nothing, throws, or takes 15 s.
async function gate(event, ctx) {
  const job = /(?:^|:)cron:([^:]+)/.exec(ctx.sessionKey ?? "")?.[1];
  if (!job || !event.content?.trim()) return;
  const command = process.env.FORUM_AUDIT_COMMAND ?? "forum-audit";
  const running = promisify(execFile)(command, ["gate", `--source=${job}`, "--timeout=12", "--json"]);
  running.child.stdin.on("error", () => {}).end(event.content);
  const { send, reason } = JSON.parse((await running).stdout);
  if (!send) return { cancel: true, cancelReason: reason };
}

export default { id: "forum-audit-gate", name: "forum-audit gate", register: (api) => api.on("message_sending", gate) };
