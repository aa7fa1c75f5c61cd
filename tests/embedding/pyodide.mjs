// Does the main job in Pyodide: pyodide.mjs NODE_MODULES PROJECT_FOLDER LIBRARY_FOLDER
import { pathToFileURL } from "node:url";

const [modules, project, library] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${modules}/pyodide/pyodide.mjs`));
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/project", project);
pyodide.mountNodeFS("/library", library);
pyodide.runPython(`
import runpy, sys
sys.dont_write_bytecode = True
sys.path.insert(0, "/library")
sys.argv = ["main_job.py", "/project/docs/samples"]
runpy.run_path("/project/tests/embedding/main_job.py")
`);
