// Reads a JSON list of files on standard input, and prints the [source, target] pairs that the compiler resolves.
const fs = require("node:fs");
const path = require("node:path");

const root = process.cwd();
const ts = loadCompiler();
const INFERRED = { options: { module: ts.ModuleKind.Preserve, moduleResolution: ts.ModuleResolutionKind.Bundler } };
const configs = new Map();

function loadCompiler() {
  try {
    return require(require.resolve("typescript", { paths: [root] }));
  } catch {
    console.error("typescript is neither in the clone's node_modules nor on NODE_PATH");
    process.exit(1);
  }
}

function config(file) {
  if (!configs.has(file)) {
    const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
    configs.set(file, ts.getParsedCommandLineOfConfigFile(file, {}, host));
  }
  return configs.get(file);
}

// As an editor chooses: the nearest config that holds the file, itself or through its references.
function projectOf(file) {
  for (let folder = path.dirname(file); folder.length >= root.length; folder = path.dirname(folder)) {
    const candidates = new Set(["tsconfig.json", "jsconfig.json"].map((name) => path.join(folder, name)));
    for (const candidate of candidates) {
      const project = fs.existsSync(candidate) && config(candidate);
      if (!project) continue;
      if (project.fileNames.some((name) => path.resolve(name) === file)) return project;
      for (const other of project.projectReferences ?? []) candidates.add(ts.resolveProjectReferencePath(other));
    }
    if (folder === root) break;
  }
  return INFERRED;
}

function* edgesOf(project, rootNames) {
  const options = { ...project.options, allowJs: true, noResolve: true, noLib: true, types: [] };
  const host = ts.createCompilerHost(options);
  const cache = ts.createModuleResolutionCache(root, (name) => name, options);
  const edges = [];
  host.resolveModuleNameLiterals = (literals, file, redirect, _, source) =>
    literals.map((literal) => {
      const mode = ts.getModeForUsageLocation(source, literal, options);
      let result = ts.resolveModuleName(literal.text, file, options, host, cache, redirect, mode);
      // JavaScript runs the code behind a declaration file, as the compiler's "go to source definition" finds it.
      if (/\.[cm]?jsx?$/.test(file) && result.resolvedModule?.extension.startsWith(".d.")) {
        const code = ts.resolveModuleName(literal.text, file, { ...options, noDtsResolution: true }, host);
        if (code.resolvedModule) result = code;
      }
      // A literal without a position is one that the compiler adds itself, such as the JSX runtime.
      if (result.resolvedModule && literal.pos >= 0) edges.push([file, result.resolvedModule.resolvedFileName]);
      return result;
    });
  for (const source of ts.createProgram({ rootNames, options, host }).getSourceFiles()) {
    for (const { fileName } of source.referencedFiles) {
      yield [source.fileName, ts.resolveTripleslashReference(fileName, source.fileName)];
    }
  }
  yield* edges;
}

const projects = new Map();
for (const name of JSON.parse(fs.readFileSync(0, "utf8"))) {
  const file = path.join(root, name);
  const project = projectOf(file);
  if (!projects.has(project)) projects.set(project, []);
  projects.get(project).push(file);
}
const relative = (file) => path.relative(root, file).replaceAll(path.sep, "/");
const edges = [...projects].flatMap(([project, files]) => [...edgesOf(project, files)]);
console.log(JSON.stringify(edges.map((edge) => edge.map(relative))));
