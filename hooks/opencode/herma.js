// Herma's plugin for OpenCode. `herma install` writes it, and `herma uninstall` removes it.
// It holds no policy: it passes each event to Herma's executables, and does what they answer.
import { spawn } from "node:child_process";

const WIRING = {};
// Above the executables' own 15 s, so that they get to report their own hangs.
const DEADLINE_MS = 20_000;

/** One hook's answer. Anything but a JSON object is an error, as is a failure that gives no reason. */
function ask(hook, event, payload) {
  return new Promise((resolve, reject) => {
    const fail = (cause) =>
      reject(new Error(`Herma's ${hook} failed (${cause}). Tell the owner to run \`herma doctor\`.`));
    const child = spawn(`${WIRING.bin}/${hook}`, ["--host", "opencode", "--event", event], {
      env: { ...process.env, ...WIRING.variables },
      stdio: ["pipe", "pipe", "ignore"],
    });
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      fail("it timed out");
    }, DEADLINE_MS);
    const printed = [];
    child.stdout.on("data", (chunk) => printed.push(chunk));
    child.on("error", (error) => {
      clearTimeout(timer);
      fail(error.message);
    });
    child.on("close", (status, signal) => {
      clearTimeout(timer);
      const answer = parsed(Buffer.concat(printed).toString(), Object);
      if (answer && (status === 0 || "reason" in answer || "result" in answer)) resolve(answer);
      else fail(status === 0 ? "it gave no answer" : `it ended with ${signal ?? status}`);
    });
    // A hook that ends before it has read the event is reported above.
    child.stdin.on("error", () => {});
    child.stdin.end(payload);
  });
}

function parsed(text, kind) {
  try {
    const value = JSON.parse(text);
    return value?.constructor === kind ? value : null;
  } catch {
    return null;
  }
}

export const Herma = async ({ directory }) => {
  const running = new Set();
  const subagents = new Set();

  /** A function for each hook of this event, which asks it. */
  const hooks = (event, input, output) => {
    const payload = JSON.stringify({ hook_event_name: event, directory, input, output });
    return WIRING.events[event].map((hook) => Object.assign(() => ask(hook, event, payload), { hook }));
  };
  /** The answers on an event where a fault must hold nothing up. */
  const tell = (...event) => Promise.all(hooks(...event).map((answer) => answer().catch(() => ({}))));

  return {
    "tool.execute.before": async (input, output) => {
      for (const answer of hooks("tool.execute.before", input, output)) {
        const { decision, reason } = await answer();
        if (decision) throw new Error(reason);
      }
      running.add(input.callID);
    },

    "tool.execute.after": async (input, output) => {
      running.delete(input.callID);
      for (const answer of hooks("tool.execute.after", input, output)) {
        // Without the guard's word the result may hold a key, and throwing takes its place.
        const { result } = await (answer.hook === "guard" ? answer() : answer().catch(() => ({})));
        if (result === undefined) continue;
        if (typeof output.output === "string") output.output = result;
        else output.content = parsed(result, Array) ?? [{ type: "text", text: result }];
      }
    },

    "chat.message": async (input, output) => {
      const answers = await tell("chat.message", input, output);
      if (subagents.has(input.sessionID)) return;
      const last = output.parts.at(-1);
      answers.forEach(({ context }, index) => {
        if (!context || !last) return;
        const { id, sessionID, messageID } = last;
        output.parts.push({ id: `${id}${index}`, sessionID, messageID, type: "text", text: context, synthetic: true });
      });
    },

    event: async ({ event: { type, properties: { info, part } = {} } }) => {
      if (type === "session.created" && info.parentID) {
        subagents.add(info.id);
        await tell(type, { sessionID: info.parentID }, { sessionID: info.id });
      }
      // A tool that fails gets no hook after it.
      if (part?.state?.status === "error" && running.delete(part.callID)) {
        const { tool, sessionID, callID, state } = part;
        await tell("tool.execute.after", { tool, sessionID, callID, args: state.input }, { error: state.error });
      }
    },
  };
};
