// Prints how many events Chrome DevTools' importer puts on threads: devtools.mjs NODE_MODULES TRACE
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [modules, trace] = process.argv.slice(2);
globalThis.DOMRect = class {};
const engine = await import(pathToFileURL(`${modules}/@paulirish/trace_engine/models/trace/trace.js`));
const model = engine.TraceModel.Model.createWithAllHandlers();
await model.parse(JSON.parse(readFileSync(trace, "utf8")).traceEvents);
const threads = [...model.parsedTrace().data.Renderer.processes.values()].flatMap((p) => [...p.threads.values()]);
console.log(threads.reduce((count, thread) => count + thread.entries.length, 0));
